// The chosen run, live or beside the first, and the form that reruns the job with other settings.

import { Refusal } from '../../lib/client.js';
import { h } from '../../lib/dom.js';
import { figure, NONE } from '../../lib/format.js';
import { button, form, input, select } from '../../ui/controls.js';
import { loaded, table } from '../../ui/display.js';
import { notStarted, runBadge, runName } from '../run-state.js';

/** @param {Workspace} work */
export function runsPanel(work) {
  const { run } = work;
  return h('div.split',
    h('div.pane',
      h('div.toolbar', h('b.clip', runName(run)), runBadge(run)),
      notStarted(work) ||
        (run.state === 'running' ? liveLog(work) : loaded(work.details(), report))),
    work.incident.knobs.length > 0 && rerunForm(work));
}

/** @param {Workspace} work */
function liveLog(work) {
  return h('div.log-column', work.list('Live log', {
    filter: { key: '', level: 0, pattern: null, alike: null, source: (source) => source.log },
    style: 'narrow', wrap: true, tails: true,
  }).element);
}

/** @param {Api.Run} run */
function report({ outcome, goals, comparison, ranks }) {
  return h('div.scroll.padded.stack', { tabindex: 0 },
    h('div', h('h3', outcome), goals.map((goal) => h('p', goal))),
    comparison && table('Before and after', comparison[0], comparison.slice(1).map((row) =>
      row.map((cell, i) => (i === 2 && cell !== row[1] ? h('b', cell) : cell)))),
    table('Ranks', ['Rank', 'Node', 'State', '>Steps', '>Last loss', 'Ended with'],
      ranks.map((rank) => [
        rank.rank, rank.node, rank.state, rank.step,
        rank.step === 0 ? NONE : rank.loss === null ? 'not finite' : figure(rank.loss),
        rank.ended || NONE,
      ])));
}

/** @param {Workspace} work */
function rerunForm(work) {
  const { draft, incident: { knobs } } = work;
  /** @param {Api.Knob} setting */
  const valueOf = ({ name, value }) => (name in draft.settings ? draft.settings[name] : value);
  const changed = knobs.filter((setting) => valueOf(setting) !== setting.value);

  function rerun() {
    if (changed.length === 0) throw new Refusal('Change a setting first.');
    const settings = Object.fromEntries(changed.map((each) => [each.name, valueOf(each).trim()]));
    return work.startRun('rerun', { settings });
  }

  /** @param {Api.Knob} setting */
  function settingField(setting) {
    const set = (/** @type {string} */ value) => (draft.settings[setting.name] = value);
    const props = { class: changed.includes(setting) && 'narrowed' };
    const choices = [...new Set([setting.value, ...setting.choices])]
      .map((each) => [each, each || 'unset']);
    return h('label', h('span.mono', setting.name), setting.choices.length > 0
      ? select(valueOf(setting), choices, set, props)
      : input(valueOf(setting), set, { ...props, required: true, inputmode: 'decimal' }));
  }

  return form({ class: 'knobs', 'aria-label': 'Rerun' }, rerun,
    h('div.toolbar', h('b', 'Try other settings'), h('span.end.muted', 'Costs no points')),
    h('div.scroll', knobs.map(settingField)),
    h('div.row.end',
      button('Reset', () => (draft.settings = {}), { 'aria-disabled': changed.length === 0 }),
      h('button.primary', 'Rerun')));
}
