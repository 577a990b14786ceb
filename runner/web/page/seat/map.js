// The nodes and their ranks, each in the colour of its state once the learner has asked for that.
// Pressing one narrows the panels.

import { h } from '../lib/dom.js';
import { figure, NONE } from '../lib/format.js';
import { moveFocus, toggle } from '../ui/controls.js';
import { seriesColour } from '../ui/display.js';
import { rankPlace } from './places.js';

// Beyond so many, each rank is only its number.
const MOST_RANKS_IN_FULL = 6;
const MOST_NODES_IN_FULL = 4;

/** @type {Record<string, string>} */
const TONES = {
  starting: 'info', connecting: 'info', training: 'good', finished: 'good', stopping: 'warn',
  hung: 'warn', ended: 'warn', failed: 'bad', lost: 'bad',
};

/** @param {Workspace} work */
export function mapView(work) {
  const { nodes, draft } = work;
  const states = new Map((work.showsStatus ? work.ranks : []).map((rank) => [rank.rank, rank]));
  const details = work.details().value;
  const addresses = new Map(details ? details.nodes.map((node) => [node.name, node.address]) : []);
  // A recording says nothing of how its ranks ended.
  const stateless = work.incident.recording ? 'recorded' : 'waiting';
  const noStep = work.showsStatus ? 'no step' : NONE;
  const compact = stateless === 'recorded' || nodes.length > MOST_NODES_IN_FULL ||
    nodes.flatMap((node) => node.ranks).length > MOST_RANKS_IN_FULL;

  /** @param {string} place @param {Child} label @param {Props} props */
  const picker = (place, label, props) => toggle(label, draft.places.includes(place), () => {
    const others = draft.places.filter((each) => each !== place);
    draft.places = others.length < draft.places.length ? others : [...others, place];
  }, { ...props, tabindex: place === nodes[0].name ? 0 : -1 });

  /** @param {number} number */
  function rankTile(number) {
    const rank = states.get(number);
    const state = rank ? rank.state : (work.showsStatus ? stateless : 'not checked');
    const summary = [rankPlace(number), state, ...(rank ? factsOf(rank) : [])].join(', ');
    const label = compact ? number : [
      h('b', { style: { '--tint': seriesColour(number) } }, rankPlace(number)),
      h('span', state),
      h('small', rank && rank.step > 0 ? `step ${rank.step}` : noStep),
    ];
    return picker(rankPlace(number), label,
      { class: `rank ${TONES[state] || ''}`, 'aria-label': summary, title: summary });
  }

  return h('div.map', {
    role: 'toolbar', 'aria-label': 'Nodes and ranks', class: compact && 'compact',
    onkeydown: moveFocus,
  }, nodes.map((node) => h('div.node', { key: node.name },
    picker(node.name, [node.name, !compact && h('small', addresses.get(node.name) || '')],
      { class: 'name', 'aria-label': node.name, title: addresses.get(node.name) }),
    h('div.ranks', node.ranks.map(rankTile)))));
}

/**
 * How many ranks are in each state: `3 training, 1 hung`.
 * @param {Api.Rank[]} ranks
 */
export function census(ranks) {
  return [...new Set(ranks.map((rank) => rank.state))]
    .map((state) => `${ranks.filter((rank) => rank.state === state).length} ${state}`).join(', ');
}

/** @param {Api.Rank} rank */
function factsOf({ step, loss, ended }) {
  const progress = [`step ${step}`, `loss ${loss === null ? 'not finite' : figure(loss)}`];
  return [...(step > 0 ? progress : []), ...(ended ? [ended] : [])];
}
