// A list of any number of lines, of which only those in view are in the document.

import { h, patch } from '../../lib/dom.js';
import { afterDraw } from '../../lib/redraw.js';
import { shortcutsAreOn } from '../../ui/shortcuts.js';
import { gutterFor, rowView } from './row-view.js';
import { ROW_PX, Rows } from './rows.js';

const SPARE_PX = 10 * ROW_PX; // Drawn beyond each edge, for the scroll that comes before a redraw.
const FEWEST_COLUMNS = 24;
const RULER = '0'.repeat(100);

/**
 * @typedef {object} Showing
 * @property {import('./store.js').LineStore} store
 * @property {import('./rows.js').Filter} filter
 * @property {'full' | 'narrow' | 'untimed'} style
 * @property {boolean} wrap
 * @property {boolean} tails Whether it starts at the end, and stays there as lines come.
 * @property {{file: string, line: number} | null} cited
 * @property {(index: number) => void} cite
 * @property {(index: number) => void} [onMove]
 */

let lists = 0;

export class LineList {
  /** @param {string} label @param {Showing} showing */
  constructor(label, showing) {
    this.id = `lines${lists++}`;
    this.showing = showing;
    this.rows = new Rows([], showing.filter);
    this.gutter = { number: 0, time: 0, source: 0 };
    /** The line that the keys act on, or -1. */
    this.cursor = -1;
    /** @type {'end' | {index: number, offset: number}} What stays put when the rows change. */
    this.anchor = 'end';
    this.scrolledTo = 0;

    this.element = document.createElement('div');
    this.element.className = 'lines';
    this.element.tabIndex = 0;
    this.element.setAttribute('role', 'listbox');
    this.element.setAttribute('aria-label', label);
    this.element.addEventListener('scroll', () => this.onScroll());
    this.element.addEventListener('keydown', (event) => this.onKey(event));
    new ResizeObserver(() => this.layOut()).observe(this.element);
    this.draw();
  }

  /**
   * For views.
   * @param {Showing} showing
   */
  show(showing) {
    const { store, filter } = showing;
    let moved = !this.element.isConnected || showing.wrap !== this.showing.wrap;
    this.showing = showing;
    const isNew = !this.rows.areFor(store.lines, filter);
    if (store.lines !== this.rows.lines) this.cursor = -1;
    if (isNew) this.rows = new Rows(store.lines, filter);
    moved = this.rows.extend(store.sources) || isNew || moved;
    if (isNew) this.anchor = showing.tails ? 'end' : { index: 0, offset: 0 };
    if (isNew && this.rows.has(this.cursor)) this.anchor = this.centredOn(this.cursor);
    afterDraw(() => (moved ? this.layOut() : this.draw()));
    return this.element;
  }

  /**
   * Puts the cursor on a line, or the next that is shown, and brings it into view.
   * @param {number} index
   */
  reveal(index) {
    if (this.rows.count === 0) return;
    this.cursor = this.rows.indices[this.rows.rowOf(index)];
    this.anchor = this.centredOn(this.cursor);
    this.layOut();
  }

  /** @private @param {number} index */
  centredOn(index) {
    return { index, offset: -Math.round(this.element.clientHeight / 3) };
  }

  /** @private */
  layOut() {
    const { element, rows, anchor, showing } = this;
    const ruler = element.querySelector('.ruler');
    if (!ruler || element.clientWidth === 0) return;
    this.gutter = gutterFor(showing.store, rows, showing.style);
    const characterPx = ruler.getBoundingClientRect().width / RULER.length;
    const before = this.gutter.number + this.gutter.time + this.gutter.source;
    const columns = Math.floor(element.clientWidth / characterPx - before - 2);
    rows.wrapAt(showing.wrap ? Math.max(FEWEST_COLUMNS, columns) : Infinity);

    for (const [name, width] of Object.entries(this.gutter)) {
      element.style.setProperty(`--${name}-width`, `${width}ch`);
    }
    const textWidth = showing.wrap ? rows.columns : rows.longest;
    element.style.setProperty('--text-width', `${textWidth}ch`);
    element.style.setProperty('--height', `${rows.height}px`);
    if (anchor === 'end') this.scrollTo(rows.height);
    else this.scrollTo(rows.tops[rows.rowOf(anchor.index)] + anchor.offset);
  }

  /** @private @param {number} y */
  scrollTo(y) {
    this.element.scrollTop = y;
    this.scrolledTo = this.element.scrollTop;
    this.draw();
  }

  /** @private */
  onScroll() {
    // The list's own scrolling must not let go of the anchor that it was following.
    if (this.element.scrollTop === this.scrolledTo) return;
    this.scrolledTo = this.element.scrollTop;
    this.dropAnchor();
    this.draw();
  }

  /** @private */
  dropAnchor() {
    const { scrollTop, clientHeight } = this.element;
    const row = this.rows.rowAt(scrollTop);
    const atEnd = this.showing.tails && scrollTop + clientHeight >= this.rows.height - 2;
    const index = this.rows.indices[row] || 0;
    this.anchor = atEnd ? 'end' : { index, offset: scrollTop - this.rows.tops[row] };
  }

  /** @private */
  draw() {
    const { element, rows, cursor } = this;
    const first = rows.rowAt(element.scrollTop - SPARE_PX);
    const last = rows.rowAt(element.scrollTop + element.clientHeight + SPARE_PX);
    const indices = rows.indices.slice(first, last + 1);
    patch(element, [
      h('span.ruler', { 'aria-hidden': true }, RULER),
      h('div.extent', { role: 'presentation', style: { 'padding-top': `${rows.tops[first]}px` } },
        indices.map((index, i) => rowView(this.showing, this.gutter, rows, index, {
          key: index, id: `${this.id}-${index}`, class: index === cursor && 'cursor',
          'aria-posinset': first + i + 1, 'aria-setsize': rows.count,
          onclick: () => this.onClick(index),
        }))),
    ]);
    const active = indices.includes(cursor) ? `${this.id}-${cursor}` : '';
    element.setAttribute('aria-activedescendant', active);
  }

  /** @private @param {number} index */
  onClick(index) {
    if (String(getSelection())) return; // The end of a drag that selects text to copy.
    this.moveTo(this.rows.rowOf(index));
    this.showing.cite(index);
  }

  /** @private @param {KeyboardEvent} event */
  onKey(event) {
    const { element, rows } = this;
    if (rows.count === 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key.length === 1 && !shortcutsAreOn()) return;
    // A cursor that is out of sight starts again from the top of the view.
    const [top, bottom] = [element.scrollTop, element.scrollTop + element.clientHeight];
    const own = rows.rowOf(this.cursor);
    const inSight = rows.has(this.cursor) && rows.tops[own + 1] > top && rows.tops[own] < bottom;
    const row = inSight ? own : rows.rowAt(top);
    const step = inSight ? 1 : 0;
    /** @type {Record<string, () => number>} */
    const moves = {
      ArrowDown: () => row + step,
      ArrowUp: () => row - step,
      j: () => row + step,
      k: () => row - step,
      PageDown: () => Math.max(row + 1, rows.rowAt(rows.tops[row] + element.clientHeight)),
      PageUp: () => rows.rowAt(rows.tops[row] - element.clientHeight),
      Home: () => 0,
      End: () => rows.count - 1,
      n: () => rows.troubleFrom(row, 1),
      p: () => rows.troubleFrom(row, -1),
      Enter: () => row,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    this.moveTo(rows.clamped(moves[event.key]()));
    if (event.key === 'Enter') this.showing.cite(this.cursor);
  }

  /** @private @param {number} row */
  moveTo(row) {
    const { element, rows } = this;
    this.cursor = rows.indices[row];
    const lowest = rows.tops[row + 1] - element.clientHeight;
    this.scrollTo(Math.min(rows.tops[row], Math.max(element.scrollTop, lowest)));
    this.dropAnchor();
    if (this.showing.onMove) this.showing.onMove(this.cursor);
  }
}
