// One learner's work on one incident: what is open, what is drafted, and the evidence fetched.

import { Refusal } from '../lib/client.js';
import { afterDraw, redraw } from '../lib/redraw.js';
import { openDraft } from '../lib/storage.js';
import { announce } from '../ui/notices.js';
import { alikeLinesOf } from './lines/alike.js';
import { LineList } from './lines/list.js';
import { isCppFrame } from './lines/rows.js';
import { LineStore } from './lines/store.js';
import { flushActivity, noteActivity } from './activity.js';
import { allPlaces } from './places.js';

const freshDraft = () => ({
  opened: false, debriefed: false, lastActivity: '',
  panel: 'logs', run: -1, places: /** @type {string[]} */ ([]),
  search: '', isExpression: false, level: 0, sideBySide: false, wrap: true,
  logsOpened: false, statusAsked: false, showsFrames: false, showsEachLine: false,
  measures: /** @type {Record<number, string>} */ ({}),
  tool: '', command: -1, commandNode: '', target: '', port: '',
  settings: /** @type {Record<string, string>} */ ({}),
  words: '', matches: /** @type {string[] | null} */ (null), exact: false, cause: '', culprit: '',
  cited: /** @type {(Api.Citation & {label: string}) | null} */ (null),
  fix: -1, followUps: /** @type {Record<number, number>} */ ({}),
});

export class Workspace {
  /**
   * @param {import('../lib/client.js').Client} client @param {Api.Room} room
   * @param {Api.Incident} incident
   */
  constructor(client, room, incident) {
    this.client = client;
    this.room = room;
    this.incident = incident;
    this.path = `/incidents/${incident.number}`;
    const { draft, save } = openDraft(`${room.id}.${incident.number}`, freshDraft());
    this.draft = draft;
    this.save = save;
    /** @private @type {Map<number, LineStore>} */
    this.stores = new Map();
    /** @type {Map<string, LineList>} */
    this.lists = new Map();
    this.update(room, incident);
  }

  /** @param {Api.Room} room @param {Api.Incident} incident */
  update(room, incident) {
    this.room = room;
    this.incident = incident;
    // A pruned job runs again, and its lines are then not the same.
    if (incident.runs[0].state !== 'done') this.draft.cited = null;
    if (this.hasDebrief && !this.draft.debriefed) {
      Object.assign(this.draft, { debriefed: true, panel: 'debrief', run: -1, places: [] });
    }
  }

  /** @param {string} action @param {object} [body] */
  post(action, body) {
    return this.client.post(`${this.path}/${action}`, body);
  }

  /** The run that the panels read. */
  get run() {
    return this.runNumbered(this.draft.run);
  }

  /**
   * The first run stands in for one that the seat has not heard of yet.
   * @param {number} number
   */
  runNumbered(number) {
    const { runs } = this.incident;
    return runs.find((run) => run.number === number) || runs[0];
  }

  /** @param {number} number */
  chooseRun(number) {
    this.draft.run = number;
    this.draft.places = this.draft.places.filter((place) => allPlaces(this.nodes).includes(place));
  }

  /** @param {Api.RunSummary} [run] @returns {Pending<Api.Run>} */
  details(run = this.run) {
    if (run.state !== 'done') return { value: null, error: '', retry() {} };
    return this.client.read(`${this.path}/runs/${run.number}`, run.stream);
  }

  /** A job that did not run as planned is not graded, and has none. */
  get hasDebrief() {
    return this.incident.revealed && this.incident.runs[0].state === 'done';
  }

  /** The first run's logs and its ranks' states would often name the culprit at a glance. */
  get isBlind() {
    return this.run.kind === 'first' && !this.incident.recording && !this.incident.diagnosis &&
      !this.incident.revealed;
  }

  get showsStatus() {
    return this.draft.statusAsked || !this.isBlind;
  }

  askForStatus() {
    this.draft.statusAsked = true;
    noteActivity(this, 'status');
  }

  get ranks() {
    return (this.details().value || this.run).ranks || [];
  }

  /**
   * A rerun may have other nodes than the first run.
   * @returns {Api.Node[]}
   */
  get nodes() {
    const { ranks } = this;
    if (ranks.length === 0 || this.run.kind === 'first') return this.incident.nodes;
    return [...new Set(ranks.map((rank) => rank.node))].map((name) =>
      ({ name, ranks: ranks.filter((rank) => rank.node === name).map((rank) => rank.rank) }));
  }

  get lines() {
    const { run } = this;
    const store = this.stores.get(run.number) ||
      new LineStore(this.client, `${this.path}/runs/${run.number}/lines`);
    this.stores.set(run.number, store);
    store.follow(run);
    return store;
  }

  /**
   * The list of that name, which keeps its cursor and position while it is out of sight.
   * @param {string} label
   * @param {Omit<import('./lines/list.js').Showing, 'store' | 'cited' | 'cite'>} how
   */
  list(label, how) {
    const cite = (/** @type {number} */ index) => this.cite(index);
    const showing = { ...how, store: this.lines, cited: this.citedHere, cite };
    const list = this.lists.get(label) || new LineList(label, showing);
    this.lists.set(label, list);
    list.show(showing);
    return list;
  }

  /** The line that the learner cites, if it is in the run being read. */
  get citedHere() {
    const { diagnosis } = this.incident;
    const cited = diagnosis ? diagnosis.line : this.draft.cited;
    return cited && cited.run === this.run.number ? cited : null;
  }

  /** @param {number} index A position among the lines of the run being read. */
  cite(index) {
    if (this.incident.diagnosis || this.incident.revealed || index < 0) return;
    const [, line, , , text] = this.lines.lines[index];
    const { file, label } = this.lines.sourceAt(index);
    this.draft.cited = { run: this.run.number, file, line, text, label };
    flushActivity();
    redraw();
  }

  /** @param {{file: string, line: number}} wanted A line of the run being read. */
  async find(wanted) {
    const store = this.lines;
    await store.follow(this.run);
    const index = store.indexOf(wanted);
    if (index < 0) throw new Refusal(store.error || 'That line is not in this run.');
    return index;
  }

  /** @param {{run: number, file: string, line: number}} wanted */
  async showCitation(wanted) {
    this.chooseRun(wanted.run);
    this.showLine(await this.find(wanted));
  }

  /**
   * Opens whichever panel holds a line, with nothing filtered from around it.
   * @param {number} index
   */
  showLine(index) {
    const source = this.lines.sourceAt(index);
    if (source.log) {
      Object.assign(this.draft,
        { panel: 'logs', logsOpened: true, search: '', level: 0, sideBySide: false });
      if (isCppFrame(this.lines.lines[index][4])) this.draft.showsFrames = true;
    } else {
      const tool = this.incident.tools.find((each) => each.saved === source.name);
      Object.assign(this.draft, { panel: 'commands', tool: tool ? tool.name : source.name });
    }
    const alike = alikeLinesOf(this);
    if (alike && alike.has(index)) this.draft.showsEachLine = true;
    this.draft.places = [];
    afterDraw(() => {
      const list = this.listsInView()[0];
      if (!list) return;
      list.reveal(index);
      list.element.focus();
    });
  }

  listsInView() {
    return [...this.lists.values()].filter((list) => list.element.isConnected);
  }

  /**
   * Starts a fix or a rerun, and turns to it.
   * @param {'fix' | 'rerun'} action @param {object} body
   */
  async startRun(action, body) {
    const { run } = await this.post(action, body);
    if (run === null) announce('Your fix is noted. It is scored when the exam ends.');
    else Object.assign(this.draft, { run, panel: 'runs', places: [] });
  }
}
