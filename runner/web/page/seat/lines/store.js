// The lines of one run, kept up with the server's.

import { reasonFor } from '../../lib/client.js';
import { redraw } from '../../lib/redraw.js';
import { isCppFrame } from './rows.js';

/** @typedef {Api.Lines & {from: number}} Page */

export class LineStore {
  /** @param {import('../../lib/client.js').Client} client @param {string} path */
  constructor(client, path) {
    this.client = client;
    this.path = path;
    /** @type {Api.Line[]} It only grows. Another stream gets another array. */
    this.lines = [];
    /** @type {Api.Source[]} */
    this.sources = [];
    /** @type {Api.Lines['stream'] | null} */
    this.stream = null;
    this.final = false;
    this.total = 0;
    /** How many of the lines are C++ frames. */
    this.frames = 0;
    this.error = '';
    /** @private What the seat last said of the run. */
    this.announced = '';
    /** @private */
    this.fetching = Promise.resolve();
    /** @private */
    this.queued = false;
  }

  /**
   * Fetches whatever the run has that is not held yet.
   * @param {Api.RunSummary} run @returns {Promise<void>} Settles once it is.
   */
  follow(run) {
    const announced = `${run.state} ${run.stream} ${run.lines}`;
    const hasLines = run.state === 'running' || run.state === 'done';
    if (hasLines && announced !== this.announced && !this.queued) {
      this.queued = true;
      this.fetching = this.fetching.then(() => this.catchUp());
    }
    this.announced = announced;
    return this.fetching;
  }

  /** @private */
  async catchUp() {
    this.queued = false;
    try {
      let page;
      do {
        page = await this.pageFrom(this.lines.length);
        // The old lines stay in view until the start of the new ones is here.
        if (page.stream !== this.stream && this.lines.length > 0) page = await this.pageFrom(0);
        this.take(page);
      } while (page.lines.length > 0 && this.lines.length < page.total);
    } catch (error) {
      this.error = reasonFor(error);
      redraw();
    }
  }

  /** @private @param {number} from @returns {Promise<Page>} */
  async pageFrom(from) {
    return { ...await this.client.get(`${this.path}?from=${from}`), from };
  }

  /** @private @param {Page} page */
  take(page) {
    if (page.from === 0) Object.assign(this, { lines: [], frames: 0 });
    this.frames += page.lines.filter((line) => isCppFrame(line[4])).length;
    for (const line of page.lines) this.lines.push(line);
    this.stream = page.stream;
    this.sources = page.sources;
    this.final = page.final;
    this.total = page.total;
    this.error = '';
    redraw();
  }

  /**
   * The position of a file's line, or -1. A recording's file can have several sources.
   * @param {{file: string, line: number}} wanted
   */
  indexOf({ file, line }) {
    return this.lines.findIndex((each) => each[1] === line && this.sources[each[0]].file === file);
  }

  /** @param {number} index */
  sourceAt(index) {
    return this.sources[this.lines[index][0]];
  }
}
