// The logs, merged by time or side by side. A search also takes in the saved diagnostics.

import { Refusal } from '../../lib/client.js';
import { h } from '../../lib/dom.js';
import { counted, grouped } from '../../lib/format.js';
import { focusSoon } from '../../lib/redraw.js';
import { button, form, input, primaryButton, select, toggle } from '../../ui/controls.js';
import { empty } from '../../ui/display.js';
import { foldButton, foldedLinesOf } from '../lines/alike.js';
import { isCppFrame } from '../lines/rows.js';
import { compileSearch } from '../lines/search.js';
import { flushActivity } from '../activity.js';
import { placeChoice, rankPlace, sourceIsIn } from '../places.js';
import { notStarted } from '../run-state.js';

const MOST_COLUMNS = 8;
const LEVELS = [['0', 'All levels'], ['1', 'Warnings and errors'], ['2', 'Errors']];
const TRACEBACKS = 3; // It stands among the levels, though it picks lines in another way.

let lineNumber = '';

/** @param {Workspace} work */
const logsAreClosed = ({ draft, isBlind }) => isBlind && !draft.logsOpened;

/** @param {Workspace} work */
export function logsActivity(work) {
  const { draft } = work;
  if (logsAreClosed(work)) return '';
  if (draft.search.trim()) return `search ${draft.search.trim()}`;
  const command = draft.level === TRACEBACKS ? 'tracebacks' : draft.level > 0 ? 'errors' : 'logs';
  return `${command} ${draft.places.join(', ')}`.trim();
}

/** @param {Workspace} work */
export function logsPanel(work) {
  const { draft, lines } = work;
  const { pattern, invalid } = compileSearch(draft.search, draft.isExpression);
  const filtered = Boolean(pattern) || draft.level > 0 || draft.places.length > 0;
  if (filtered || invalid || draft.sideBySide) draft.logsOpened = true;
  const stand = notStarted(work) || (lines.error && empty(lines.error)) ||
    (logsAreClosed(work) && opening(work));
  if (stand) return [toolbar(work, invalid), stand];

  const wanted = draft.sideBySide ? columnsOf(work) : [];
  const columns = wanted.slice(0, MOST_COLUMNS);
  const lists = draft.sideBySide
    ? columns.map((place) => logList(work, `Log of ${place}`, [place], pattern))
    : [logList(work, 'Log lines', draft.places, pattern)];
  const shown = lists.reduce((sum, list) => sum + list.rows.count, 0);
  return [
    toolbar(work, invalid),
    work.incident.quiet && work.run.kind === 'first' && quietNote(work),
    h('div.log-columns', lists.map((list, i) => h('div.log-column', { key: list.id },
      draft.sideBySide && h('h3', columns[i]),
      list.element,
      list.rows.count === 0 && h('p.nothing', filtered ? 'No line matches.' : 'No lines yet.')))),
    h('div.panel-foot',
      h('span', { id: 'line-count' }, invalid ? 'That is not a regular expression.' : [
        counted(shown, pattern ? 'match' : 'line', pattern ? 'matches' : 'lines'),
        lines.lines.length < lines.total && `, loading ${grouped(lines.total)}…`,
      ]),
      filtered && button('Clear the filters', () => clearFilters(work), { class: 'link' }),
      lines.frames > 0 && !pattern && button(
        `${draft.showsFrames ? 'Fold' : 'Show'} ${counted(lines.frames, 'C++ frame')}`,
        () => (draft.showsFrames = !draft.showsFrames), { class: 'link' }),
      !pattern && !draft.sideBySide && draft.level !== TRACEBACKS && foldButton(work),
      wanted.length > MOST_COLUMNS && h('span', 'Pick on the map which logs to compare.'),
      h('span.end', 'Click a line to cite it.',
        !work.incident.recording && ' The kernel log is written by the drill.')),
  ];
}

/**
 * What the engineer on call knows before opening anything, and where they might start.
 * @param {Workspace} work
 */
function opening(work) {
  const { draft } = work;
  const details = work.details().value;
  return empty(
    h('h3', details ? details.outcome : 'The job is running'),
    details && [details.progress, ...details.goals].map((text) => text && h('p', text)),
    h('div.row',
      primaryButton('Open the logs', () => (draft.logsOpened = true)),
      !work.showsStatus && button('Check each rank', () => work.askForStatus()),
      button('Warnings and errors', () => (draft.level = 1)),
      tracebacksOf(work).length > 0 && button('Tracebacks', () => (draft.level = TRACEBACKS))));
}

/** @param {Workspace} work */
function tracebacksOf(work) {
  const details = work.details().value;
  return details && work.lines.final ? details.tracebacks : [];
}

/**
 * @param {Workspace} work @param {string} label @param {string[]} places
 * @param {RegExp | null} pattern
 */
function logList(work, label, places, pattern) {
  const { draft: { level, wrap, sideBySide, showsFrames }, nodes } = work;
  const only = level === TRACEBACKS ? new Set(tracebacksOf(work)) : null;
  const folds = !showsFrames && !pattern;
  const list = work.list(label, {
    filter: {
      key: `${places} ${folds} ${only && only.size}`, level: only ? 0 : level, pattern,
      alike: pattern || only || sideBySide ? null : foldedLinesOf(work),
      line: (index, text) => (!only || only.has(index)) && !(folds && isCppFrame(text)),
      source: (source) => (source.log || Boolean(pattern)) && sourceIsIn(source, nodes, places),
    },
    style: sideBySide ? 'narrow' : 'full',
    wrap,
    tails: !work.lines.final || (!pattern && level === 0),
    // Lines are in order of time, so the other columns turn to the same moment.
    onMove: (index) => work.listsInView().forEach((other) => other !== list && other.reveal(index)),
  });
  return list;
}

/**
 * The places picked, or else the parts of the one node or of the job.
 * @param {Workspace} work
 */
function columnsOf({ draft: { places }, nodes, lines }) {
  if (places.length === 0) return nodes.map((node) => node.name);
  const node = places.length === 1 && nodes.find((each) => each.name === places[0]);
  const ranksHaveLogs = lines.sources.some((source) => source.rank !== null);
  return node && ranksHaveLogs ? node.ranks.map(rankPlace) : places;
}

/** @param {Workspace} work @param {boolean} invalid */
function toolbar(work, invalid) {
  const { draft } = work;
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    flushActivity();
    focusLines(work);
  };
  const offersTracebacks = draft.level === TRACEBACKS || tracebacksOf(work).length > 0;
  const levels = offersTracebacks ? [...LEVELS, [String(TRACEBACKS), 'Tracebacks']] : LEVELS;
  return h('div.toolbar',
    input(draft.search, (text) => (draft.search = text), {
      type: 'search', id: 'search', class: 'grow mono', 'aria-label': 'Search',
      placeholder: 'Search logs and diagnostics', 'aria-invalid': invalid,
      'aria-describedby': 'line-count', onkeydown,
    }),
    toggle('.*', draft.isExpression, () => (draft.isExpression = !draft.isExpression),
      { class: 'mono', 'aria-label': 'Regular expression', title: 'Regular expression' }),
    select(String(draft.level), levels, (level) => (draft.level = Number(level)),
      { 'aria-label': 'Level', class: draft.level > 0 && 'narrowed' }),
    placeChoice(work),
    toggle('Side by side', draft.sideBySide, () => (draft.sideBySide = !draft.sideBySide)),
    toggle('Wrap', draft.wrap, () => (draft.wrap = !draft.wrap)),
    form({}, () => goToLine(work), input(lineNumber, (text) => (lineNumber = text), {
      id: 'go-to', 'aria-label': 'Go to line', placeholder: 'Go to line', inputmode: 'numeric',
    })));
}

/** @param {Workspace} work */
function quietNote(work) {
  const rerun = () => work.startRun('rerun', { settings: { NCCL_DEBUG: 'INFO' } });
  return h('p.note', 'NCCL_DEBUG is not set, so NCCL has logged very little. ',
    !work.incident.revealed && button('Rerun with NCCL_DEBUG=INFO', rerun, { class: 'link' }));
}

/** @param {Workspace} work */
async function goToLine(work) {
  const { lines } = work;
  const index = Number(lineNumber.replace(/,/g, '')) - 1;
  await lines.follow(work.run);
  if (!lines.final) throw new Refusal('Lines are numbered once the job has ended.');
  if (!lines.lines[index]) throw new Refusal(`Give a line from 1 to ${grouped(lines.total)}.`);
  lineNumber = '';
  work.showLine(index);
}

/**
 * A line under the cursor stays in view, now among its neighbours.
 * @param {Workspace} work
 */
export function clearFilters(work) {
  Object.assign(work.draft, { search: '', level: 0, places: [] });
  focusSoon('.lines');
}

/** @param {Workspace} work */
export function focusLines(work) {
  const [list] = work.listsInView();
  if (!list) return;
  list.element.focus();
  if (!list.rows.has(list.cursor)) list.reveal(list.anchor === 'end' ? Infinity : 0);
}
