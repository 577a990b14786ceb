// The incident console: the alert and the map, a panel of evidence, and the response.

import { h } from '../lib/dom.js';
import { PART_NAMES } from '../lib/format.js';
import { afterDraw, focusSoon } from '../lib/redraw.js';
import { button, select, tabs } from '../ui/controls.js';
import { badge } from '../ui/display.js';
import { noteActivity } from './activity.js';
import { census, mapView } from './map.js';
import { chartsPanel } from './panels/charts.js';
import { collectivesPanel } from './panels/collectives.js';
import { commandsActivity, commandsPanel } from './panels/commands.js';
import { debriefPanel } from './panels/debrief.js';
import { clearFilters, focusLines, logsActivity, logsPanel } from './panels/logs.js';
import { profilePanel } from './panels/profile.js';
import { runsPanel } from './panels/runs.js';
import { takeHint } from './respond/hints.js';
import { respondView } from './respond/respond.js';
import { runBadge, runName } from './run-state.js';

/**
 * `activity` gives what the panel shows as the terminal's command.
 * @type {{name: string, title: string, view(work: Workspace): Child,
 *   activity(work: Workspace): string}[]}
 */
const PANELS = [
  { name: 'logs', title: 'Logs', view: logsPanel, activity: logsActivity },
  { name: 'charts', title: 'Charts', view: chartsPanel, activity: () => 'plot' },
  {
    name: 'collectives', title: 'Collectives', view: collectivesPanel,
    activity: () => 'collectives',
  },
  { name: 'profile', title: 'Profile', view: profilePanel, activity: () => 'profile' },
  { name: 'commands', title: 'Commands', view: commandsPanel, activity: commandsActivity },
  { name: 'runs', title: 'Runs', view: runsPanel, activity: () => '' },
  { name: 'debrief', title: 'Debrief', view: debriefPanel, activity: () => '' },
];

/** @param {Workspace} work */
const panelsOf = (work) => PANELS.filter(({ name }) =>
  (name === 'debrief' ? work.hasDebrief : name === 'logs' || !work.incident.recording));

/** @param {Workspace} work @param {Child} nextStep */
export function consoleView(work, nextStep) {
  const { draft, incident } = work;
  const panels = panelsOf(work);
  const panel = panels.find(({ name }) => name === draft.panel) || panels[0];
  draft.opened = true;
  // Saving comes after drawing, so a search that hangs the page is not there after a reload.
  afterDraw(() => {
    noteActivity(work, panel.activity(work));
    work.save();
  });
  return h('div.console', { key: incident.number },
    h('div.evidence',
      h('div.situation', alertView(incident), mapView(work)),
      h('div.panel-bar',
        tabs('Evidence', panel.name, panels.map(({ name, title }) => [name, title]),
          (name) => (draft.panel = name)),
        runChoice(work)),
      h('div.panel', { role: 'tabpanel', 'aria-label': panel.title, tabindex: -1 },
        h('div.pane', { key: panel.name }, panel.view(work))),
      statusLine(work)),
    respondView(work, nextStep));
}

/** @param {Api.Incident} incident */
function alertView({ part, page, goals, mended, recording }) {
  const title = part === 'first' ? 'You are on call' : PART_NAMES[part];
  return h('section.alert', { 'aria-label': 'The alert', class: mended && 'mended', tabindex: 0 },
    h('h2', recording ? `A recording · ${recording}` : title,
      mended && ' · fixed'),
    h('p', page),
    goals.map((goal) => h('p', h('b', 'Goal: '), goal)));
}

/** @param {Workspace} work */
function runChoice(work) {
  const { runs } = work.incident;
  return runs.length > 1 && select(String(work.run.number),
    runs.map((run) => [String(run.number), runName(run)]),
    (number) => work.chooseRun(Number(number)),
    { 'aria-label': 'Run to show', class: work.run.kind !== 'first' && 'narrowed' });
}

/** @param {Workspace} work */
function statusLine(work) {
  const details = work.details().value;
  const ranks = work.showsStatus ? `Ranks: ${census(work.ranks)}`
    : button('Check the ranks', () => work.askForStatus(), { class: 'link' });
  return h('footer.status',
    h('span', { role: 'status' },
      work.incident.recording ? badge('recording', 'info') : runBadge(work.run), ' ',
      details && details.outcome),
    h('span', work.ranks.length > 0 && ranks),
    h('span.end.clip', { title: work.incident.platform }, work.incident.platform));
}

/** @param {Workspace} work @returns {Shortcut[]} */
export function consoleShortcuts(work) {
  const { draft } = work;
  /** @param {() => unknown} action */
  const inLogs = (action) => () => {
    Object.assign(draft, { panel: 'logs', logsOpened: true });
    action();
  };
  /** @type {Shortcut[]} */
  const panels = panelsOf(work).map(({ name, title }, i) => [String(i + 1), title, () => {
    draft.panel = name;
    focusSoon('.panel-bar [aria-selected=true]');
  }]);
  return [
    ...panels,
    ['/', 'Search; Enter moves to the matches', inLogs(() => focusSoon('#search'))],
    ['e', 'Warnings and errors only', inLogs(() => (draft.level = draft.level > 0 ? 0 : 1))],
    ['c', 'Clear the filters, and see the line in context', () => clearFilters(work)],
    ['s', 'Logs side by side', inLogs(() => (draft.sideBySide = !draft.sideBySide))],
    ['w', 'Wrap long lines', inLogs(() => (draft.wrap = !draft.wrap))],
    ['g', 'Go to a line by its number', inLogs(() => focusSoon('#go-to'))],
    ['l', 'Move to the lines', () => {
      if (draft.panel === 'logs') draft.logsOpened = true;
      afterDraw(() => focusLines(work));
    }],
    ['r', "Check the ranks: show each one's state on the map", () => work.askForStatus()],
    ['↓ ↑ j k', 'In the lines: next, previous'],
    ['n p', 'In the lines: next, previous warning or error'],
    ['Enter', 'In the lines: cite this one'],
    ['m', 'Move to the map, then use the arrows', () => focusSoon('.map button')],
    ['d', 'Move to the diagnosis or the fix', () => focusSoon('#respond input')],
    ['h', 'Take a hint', () => takeHint(work)],
  ];
}
