// A place is a node or a rank, in the terminal's words: `node1` or `rank 2`. The places picked on
// the map narrow every panel, and none means the whole job.

import { select } from '../ui/controls.js';

/** @param {number} rank */
export const rankPlace = (rank) => `rank ${rank}`;

/**
 * Each node, followed by its ranks.
 * @param {Api.Node[]} nodes
 */
export const allPlaces = (nodes) =>
  nodes.flatMap((node) => [node.name, ...node.ranks.map(rankPlace)]);

/** @param {Api.Node[]} nodes @param {string[]} places */
export const ranksIn = (nodes, places) => nodes.flatMap((node) => node.ranks.filter((rank) =>
  places.length === 0 || places.includes(node.name) || places.includes(rankPlace(rank))));

/**
 * The nodes that are picked, or that hold a rank that is.
 * @param {Api.Node[]} nodes @param {string[]} places
 */
export const nodesIn = (nodes, places) => nodes
  .filter((node) => places.includes(node.name) || ranksIn([node], places).length > 0)
  .map((node) => node.name);

/** @param {Api.Source} source @param {Api.Node[]} nodes @param {string[]} places */
export function sourceIsIn(source, nodes, places) {
  if (places.length === 0 || places.includes(source.node)) return true;
  if (source.rank !== null) return places.includes(rankPlace(source.rank));
  // A line that names no rank, in a log that a node's ranks share, may be any of theirs.
  return ['command', 'torchrun'].includes(source.name) &&
    nodesIn(nodes, places).includes(source.node);
}

/** @param {Workspace} work */
export function placeChoice(work) {
  const { places } = work.draft;
  const several = places.length > 1 ? [places.join(', ')] : [];
  return select(places.join(', '), [['', 'Whole job'], ...several, ...allPlaces(work.nodes)],
    (value) => (work.draft.places = value ? value.split(', ') : []),
    { 'aria-label': 'Node or rank', class: places.length > 0 ? 'place narrowed' : 'place' });
}
