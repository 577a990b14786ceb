// Lines that many ranks or nodes print alike, which a list of the whole job shows as one.

import { button } from '../../ui/controls.js';

/** @type {WeakMap<Api.Alike[], Map<number, Api.Alike>>} */
const byPosition = new WeakMap();

/**
 * For the position of each such line, its set. Null if the run has none.
 * @param {Workspace} work
 */
export function alikeLinesOf(work) {
  const details = work.details().value;
  if (!details || !work.lines.final || details.alike.length === 0) return null;
  const { alike } = details;
  const sets = byPosition.get(alike) ||
    new Map(alike.flatMap((set) => set.lines.map((index) => [index, set])));
  byPosition.set(alike, sets);
  return sets;
}

/**
 * The same, unless the learner has picked a place or asked for each line.
 * @param {Workspace} work
 */
export const foldedLinesOf = (work) =>
  (work.draft.places.length > 0 || work.draft.showsEachLine ? null : alikeLinesOf(work));

/** @param {Workspace} work */
export function foldButton(work) {
  const { draft } = work;
  return draft.places.length === 0 && alikeLinesOf(work) && button(
    draft.showsEachLine ? 'Fold alike lines' : 'Show each line',
    () => (draft.showsEachLine = !draft.showsEachLine), { class: 'link' });
}
