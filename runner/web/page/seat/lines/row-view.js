// How one line looks in a list.

import { h } from '../../lib/dom.js';
import { seriesColour } from '../../ui/display.js';
import { breaksOf } from './rows.js';
import { marked, matchesIn } from './search.js';

const LEVELS = ['plain', 'warning', 'error'];
const TIME_WIDTHS = { full: '00:00:00.000'.length, narrow: '00.000'.length };
const GAP = 1.5;

/**
 * The widths, in characters, of what stands before the text. A width of 0 leaves a column out.
 * @typedef {{number: number, time: number, source: number}} Gutter
 */

/**
 * @param {import('./store.js').LineStore} store @param {import('./rows.js').Rows} rows
 * @param {'full' | 'narrow' | 'untimed'} style @returns {Gutter}
 */
export function gutterFor(store, rows, style) {
  const labels = [...rows.sources].map((source) => labelOf(store.sources[source], style));
  const named = style === 'full' || labels.length > 1 || rows.longestLabel > 0;
  const widest = Math.max(rows.longestLabel, ...labels.map((label) => label.length));
  return {
    number: style === 'narrow' ? 0 : Math.max(3, String(store.total).length) + GAP,
    time: style === 'untimed' ? 0 : TIME_WIDTHS[style] + GAP,
    source: named ? widest + GAP + 1 : 0,
  };
}

/** @param {Api.Source} source @param {string} style @param {Api.Alike} [set] */
function labelOf(source, style, set) {
  if (set) return style === 'untimed' ? set.label.replace(` ${source.name}`, '') : set.label;
  if (style === 'untimed') return source.node;
  return style === 'narrow' ? source.label.replace(`${source.node} `, '') : source.label;
}

/**
 * @param {import('./list.js').Showing} showing @param {Gutter} gutter
 * @param {import('./rows.js').Rows} rows @param {number} index @param {Props} props
 */
export function rowView({ store, filter, style, cited }, gutter, rows, index, props) {
  const [, line, time, level] = store.lines[index];
  const [text, set] = [rows.textAt(index), rows.setAt(index)];
  const source = store.sourceAt(index);
  const isCited = cited !== null && cited.file === source.file && cited.line === line;
  const tint = source.rank === null || set ? 'transparent' : seriesColour(source.rank);
  const kind = style === 'untimed' && line === 1 ? 'heading' : LEVELS[level];
  const matches = matchesIn(text, filter.pattern);
  const pieces = breaksOf(text, rows.columns)
    .map((end, i, ends) => h('span', marked(text, matches, i > 0 ? ends[i - 1] : 0, end)));
  return h('div.line', { ...props, role: 'option', 'aria-selected': isCited, 'data-kind': kind },
    gutter.number > 0 && h('span.number', store.final && index + 1),
    gutter.time > 0 && h('span.time', { title: time }, time.slice(GAP - gutter.time)),
    gutter.source > 0 && h('span.source', { style: { '--tint': tint } },
      labelOf(source, style, set)),
    h('span.text', pieces));
}
