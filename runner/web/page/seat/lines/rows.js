// Which lines a list shows, and how far down each is. The font is fixed-width and lines are
// broken here, not by the browser, so nothing has to be laid out to know a line's height.

export const ROW_PX = 18;

/**
 * @typedef {object} Filter
 * @property {string} key Differs whenever `source` would choose differently.
 * @property {(source: Api.Source) => boolean} source
 * @property {number} level The lowest that is shown.
 * @property {RegExp | null} pattern
 * @property {(index: number, text: string) => boolean} [line] `key` must tell these apart too.
 * @property {Map<number, Api.Alike> | null} alike Only the first line of each set is shown.
 */

/**
 * Whether it is of the C++ stack that PyTorch adds to its errors.
 * @param {string} text
 */
export const isCppFrame = (text) => /^(\[rank\d+\]:)? *frame #\d+: /.test(text);

/**
 * The first position of `sorted` that holds `value` or more.
 * @param {ArrayLike<number>} sorted @param {number} value
 */
function lowerBound(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Where each piece of a wrapped line ends: after a space, unless that wastes half the width.
 * @param {string} text @param {number} columns
 */
export function breaksOf(text, columns) {
  const ends = [];
  for (let start = 0; text.length - start > columns; start = ends[ends.length - 1]) {
    const toSpace = text.slice(start, start + columns).lastIndexOf(' ') + 1;
    ends.push(start + (toSpace > columns / 2 ? toSpace : columns));
  }
  return [...ends, text.length];
}

export class Rows {
  /** @param {Api.Line[]} lines @param {Filter} filter */
  constructor(lines, filter) {
    this.lines = lines;
    this.filter = filter;
    /** @type {number[]} For each row, its position in `lines`. */
    this.indices = [];
    /** Each row's top, and then the last one's bottom, in pixels. */
    this.tops = [0];
    /** @type {Set<number>} The sources that have a row. */
    this.sources = new Set();
    this.longest = 0;
    this.longestLabel = 0; // Of a set of alike lines.
    this.columns = Infinity;
    /** @private */
    this.examined = 0;
  }

  /** @param {Api.Line[]} lines @param {Filter} filter */
  areFor(lines, { key, level, pattern, alike }) {
    const own = this.filter;
    return lines === this.lines && key === own.key && level === own.level &&
      String(pattern) === String(own.pattern) && alike === own.alike;
  }

  /**
   * Takes in the lines that have come since.
   * @param {Api.Source[]} sources
   * @returns {boolean} Whether any had.
   */
  extend(sources) {
    if (this.examined === this.lines.length) return false;
    const { level, pattern, line: wanted } = this.filter;
    const shown = sources.map(this.filter.source);
    for (; this.examined < this.lines.length; this.examined++) {
      const line = this.lines[this.examined];
      if (!shown[line[0]] || line[3] < level || (pattern && !pattern.test(line[4]))) continue;
      if (wanted && !wanted(this.examined, line[4])) continue;
      const set = this.setAt(this.examined);
      if (set && set.lines[0] !== this.examined) continue;
      if (set) this.longestLabel = Math.max(this.longestLabel, set.label.length);
      this.indices.push(this.examined);
      this.sources.add(line[0]);
      this.longest = Math.max(this.longest, this.textAt(this.examined).length);
    }
    return true;
  }

  /** @param {number} index */
  setAt(index) {
    return this.filter.alike ? this.filter.alike.get(index) : undefined;
  }

  /** @param {number} index */
  textAt(index) {
    const set = this.setAt(index);
    return set ? set.text : this.lines[index][4];
  }

  /** @param {number} columns Characters to a row of text, or Infinity for no wrapping. */
  wrapAt(columns) {
    if (columns !== this.columns) this.tops = [0];
    this.columns = columns;
    for (let row = this.tops.length - 1; row < this.indices.length; row++) {
      const text = this.textAt(this.indices[row]);
      const pieces = text.length > columns ? breaksOf(text, columns).length : 1;
      this.tops.push(this.tops[row] + ROW_PX * pieces);
    }
  }

  get count() {
    return this.indices.length;
  }

  get height() {
    return this.tops[this.tops.length - 1];
  }

  /** @param {number} row */
  clamped(row) {
    return Math.max(0, Math.min(this.count - 1, row));
  }

  /**
   * The row of this line, or else of the next that is shown.
   * @param {number} index
   */
  rowOf(index) {
    return this.clamped(lowerBound(this.indices, index));
  }

  /** @param {number} index */
  has(index) {
    return this.indices[this.rowOf(index)] === index;
  }

  /** @param {number} y */
  rowAt(y) {
    return this.clamped(lowerBound(this.tops, Math.floor(y) + 1) - 1);
  }

  /**
   * The next row that way with a warning or an error, or else `row`.
   * @param {number} row @param {1 | -1} way
   */
  troubleFrom(row, way) {
    for (let next = row + way; next >= 0 && next < this.count; next += way) {
      if (this.lines[this.indices[next]][3] > 0) return next;
    }
    return row;
  }
}
