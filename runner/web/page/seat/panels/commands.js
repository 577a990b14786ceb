// The investigation commands: what each printed when the trouble came, and what it prints now.

import { h } from '../../lib/dom.js';
import { button, form, input, select, tabs } from '../../ui/controls.js';
import { badge, empty, loaded } from '../../ui/display.js';
import { iconProps } from '../../ui/frame.js';
import { foldButton, foldedLinesOf } from '../lines/alike.js';
import { nodesIn, placeChoice } from '../places.js';
import { whenFinished } from '../run-state.js';

const NOTHING_SAVED = 'This command has no saved output. Run it on a live node.';

/**
 * The incident's tools, and one for any saved file that none of them covers.
 * @param {Workspace} work
 */
function toolsOf({ incident: { tools }, lines }) {
  const others = lines.sources
    .filter((source) => !source.log && !tools.some((tool) => tool.saved === source.name));
  return tools.concat([...new Set(others.map((source) => source.name))].map((name) =>
    ({ name, shows: `the job's ${name}`, saved: name, runs: false, takes: [] })));
}

/** @param {Workspace} work */
const openTool = (work) => toolsOf(work).find((tool) => tool.name === work.draft.tool);

/** @param {Workspace} work */
export function commandsActivity(work) {
  const tool = openTool(work);
  if (!tool || !tool.saved) return '';
  const { places } = work.draft;
  return [tool.name, ...(places.length > 0 ? nodesIn(work.nodes, places) : [])].join(' ');
}

/** @param {Workspace} work */
export function commandsPanel(work) {
  const tools = toolsOf(work);
  const tool = openTool(work);
  /** @param {string} name */
  const choose = (name) => (work.draft.tool = name);
  return h('div.split',
    tabs('Command', work.draft.tool, tools.map(({ name }) => [name, name]), choose,
      { class: 'rail mono', 'aria-orientation': 'vertical' }),
    h('div.pane', { role: 'tabpanel', 'aria-label': 'Output' },
      tool ? toolView(work, tool) : overview(tools, choose),
      liveOutput(work)));
}

/** @param {Api.Tool[]} tools @param {(name: string) => unknown} choose */
const overview = (tools, choose) => h('dl.scroll.padded.tools', tools.map(({ name, shows }) =>
  h('div',
    h('dt', button(name, () => choose(name), { class: 'link', tabindex: -1 })),
    h('dd', shows))));

/** @param {Workspace} work @param {Api.Tool} tool */
function toolView(work, tool) {
  return [
    h('div.toolbar', placeChoice(work), h('span.grow.clip', tool.shows),
      tool.saved === 'kernel' && badge('staged', 'warn'),
      tool.runs && runForm(work, tool)),
    tool.saved ? whenFinished(work, () => savedOutput(work, tool)) : empty(NOTHING_SAVED),
  ];
}

/** @param {Workspace} work @param {Api.Tool} tool */
function savedOutput(work, tool) {
  const nodes = nodesIn(work.nodes, work.draft.places);
  const list = work.list('Saved output', {
    filter: {
      key: `${tool.saved} ${nodes}`, level: 0, pattern: null, alike: foldedLinesOf(work),
      source: ({ name, node }) => name === tool.saved && (!node || nodes.includes(node)),
    },
    style: 'untimed', wrap: false, tails: false,
  });
  return [
    h('div.log-column', list.element,
      list.rows.count === 0 && h('p.nothing', 'Nothing was saved.')),
    h('div.panel-foot', h('span', 'Saved at the first error, or when the job ended.'),
      foldButton(work),
      h('span.end', 'Click a line to cite it.')),
  ];
}

/** @param {Workspace} work @param {Api.Tool} tool */
function runForm(work, { name, takes }) {
  const { draft, incident } = work;
  if (!incident.live) return h('span.muted', 'The nodes are not up.');
  const names = incident.nodes.map((each) => each.name);
  const node = draft.commandNode || names[0];
  const target = draft.target || names.find((each) => each !== node) || node;
  async function run() {
    const { number } = await work.post('command', {
      name, node,
      target: takes.includes('target') ? target : undefined,
      port: takes.includes('port') ? Number(draft.port) : undefined,
    });
    draft.command = number;
  }
  return form({ class: 'row' }, run,
    h('label.row', 'On', select(node, names, (value) => (draft.commandNode = value))),
    takes.includes('target') &&
      h('label.row', 'to', select(target, names, (value) => (draft.target = value))),
    takes.includes('port') && input(draft.port, (text) => (draft.port = text), {
      type: 'number', min: 1, max: 65535, required: true, 'aria-label': 'Port', placeholder: 'Port',
    }),
    h('button', 'Run now'));
}

/**
 * What the team has run on the live nodes.
 * @param {Workspace} work
 */
function liveOutput(work) {
  const { draft, incident: { commands } } = work;
  if (commands.length === 0) return null;
  const command = commands.find((each) => each.number === draft.command) || null;
  const history = commands.map((each) => [`${each.number}`, `${each.text} (${each.by})`]).reverse();
  return h('section.live', { 'aria-label': 'Live output', tabindex: -1 },
    h('div.toolbar', h('b', 'Live'),
      select(command ? String(command.number) : '-1', [['-1', 'Commands run so far'], ...history],
        (number) => (draft.command = Number(number)), { 'aria-label': 'Command run' }),
      h('span.end.muted', 'Live output cannot be cited.'),
      command && button('×', () => (draft.command = -1), iconProps('Close the live output'))),
    command && h('div.scroll', { tabindex: 0, 'aria-live': 'polite' }, command.state === 'running'
      ? h('pre.muted', 'Running…')
      : loaded(work.client.read(`${work.path}/commands/${command.number}`, command.text),
        ({ output }) => h('pre', output || '(It printed nothing.)'))));
}
