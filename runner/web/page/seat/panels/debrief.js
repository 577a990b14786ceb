// What was done to the job, how it showed, and what to take from it.

import { practise } from '../../home/practice.js';
import { Client } from '../../lib/client.js';
import { h } from '../../lib/dom.js';
import { instructorKey } from '../../lib/storage.js';
import { button, primaryButton } from '../../ui/controls.js';
import { badge, loaded, table, verdict } from '../../ui/display.js';

/** @type {Record<string, '' | 'info' | 'good' | 'warn' | 'bad'>} */
const TONES = { done: 'bad', evidence: 'good', symptom: 'warn' };

/** @param {Workspace} work @returns {Pending<Api.Debrief>} */
export const debriefOf = (work) => work.client.read(`${work.path}/debrief`);

/** @param {string} title @param {Child[]} children */
const section = (title, ...children) => h('section', h('h3', title), children);

/** @param {Workspace} work */
export function debriefPanel(work) {
  return loaded(debriefOf(work), (debrief) => h('div.scroll', { tabindex: 0 }, h('article.debrief',
    h('section',
      h('h2', debrief.cause.title),
      h('p.muted', `Culprit: ${debrief.culprit} · `,
        h('code', debrief.scenario), work.incident.recording
          ? ', a recording' : `, seed ${debrief.seed}`),
      h('p', debrief.explanation)),
    work.incident.recording && section('The live drill', liveDrill(work, debrief.live_drill)),
    section('From cause to symptoms', h('ol.timeline', { 'aria-label': 'From cause to symptoms' },
      debrief.timeline.map((moment) => momentView(work, moment)))),
    section('The commands that lead to the cause', h('div.routes',
      routeView('Shortest', debrief.route.shortest), routeView('Yours', debrief.route.yours))),
    section('Why each cause is right or wrong', choices(debrief.options)),
    debrief.fixes.length > 0 && section('Why each fix is right or wrong', choices(debrief.fixes)),
    debrief.follow_ups.map((question, index) => followUp(work, question, index)),
    debrief.at_scale && section('At real scale',
      h('p', debrief.at_scale.text),
      table('At real scale', debrief.at_scale.table[0], debrief.at_scale.table.slice(1)),
      h('p.muted', debrief.at_scale.note)),
    debrief.lessons.map(({ title, text }) => section(title, h('p', text))),
    section('What was real, and what was simulated', h('dl.real',
      debrief.real.map(({ title, text }) => [h('dt', title), h('dd', text)]))),
    debrief.play_again && section('To play it again in a terminal',
      h('p', h('code', debrief.play_again))))));
}

/**
 * Only the key opens a drill, so in a room it is for the instructor to start.
 * @param {Workspace} work @param {string | null} id
 */
function liveDrill({ client, room }, id) {
  if (!id) return h('p.muted', 'No live drill with this cause can run here.');
  const about = 'This drill breaks a real job in the same way, and lets you test your fix. ';
  if (!room.solo || !instructorKey()) {
    return h('p', about, 'Your instructor can start it for the room. On your own machine, it is ',
      h('code', `rankdrill drill ${id}`), '.');
  }
  async function start() {
    const isOver = room.phase === 'revealed' && room.round + 1 === room.rounds;
    if (isOver) await client.post('/seat/next', { round: room.round });
    await practise(new Client(instructorKey(), client.left), { drills: [id], level: room.level });
  }
  return h('div.row.spread', h('p', about), primaryButton('Play the live drill', start));
}

/** @param {Workspace} work @param {Api.Moment} moment */
function momentView(work, { kind, text, line }) {
  const run = work.incident.runs[0].number;
  return h('li', { class: TONES[kind] },
    h('div', badge(kind === 'done' ? 'fault' : kind, TONES[kind])),
    h('div', h('p', text), line && button(
      [h('small', `${line.label} ${line.time}`), ' ', line.text],
      () => work.showCitation({ run, ...line }),
      { class: 'quote', title: 'Show this line in its log' })));
}

/** @param {string} title @param {string[]} steps */
const routeView = (title, steps) => [
  h('b', title),
  steps.length === 0
    ? h('p.muted', 'Nothing was opened.')
    : h('ol', { 'aria-label': title }, steps.map((step) => h('li', h('code', step)))),
];

/** @param {Api.Choice[]} all */
const choices = (all) => h('ul.choices', all.map(({ text, right, chosen, why }) =>
  h('li', h('div', verdict(right)),
    h('div', h('b', text), chosen ? [' ', badge('yours', 'info')] : null, h('p.muted', why)))));

/**
 * It is worth no points, and shows its answers once the learner has picked one.
 * @param {Workspace} work @param {Api.Debrief['follow_ups'][number]} question @param {number} index
 */
function followUp({ draft }, { text, answers }, index) {
  const picked = draft.followUps[index];
  return h('section', { tabindex: -1 }, h('h3', 'A follow-up'), h('p', text), picked === undefined
    ? h('div.answers', answers.map((answer, i) =>
      button(answer.text, () => (draft.followUps[index] = i))))
    : choices(answers.map((answer, i) => ({ ...answer, chosen: i === picked }))));
}
