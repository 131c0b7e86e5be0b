// Matches that several tests and the screenshots start from.

/** A northbound king flies straight at a wall that she could have gone round. */
export const TRAPPED = {
  rules: "wall",
  moves: [
    ...[4, -4, 6, -6, 8, -8, 10, -10, 12, 0, 1].flatMap((x, round) => [
      [x, 13],
      [0, round + 1],
    ]),
    [2, 13],
    [1, 12],
  ],
};

/** The win changes hands at plies 5, 6 and 7, and she runs out of moves. */
export const SEESAW = {
  rules: { power: 1, escape: 7, rounds: 8 },
  moves: "7,5 -1,-1 0,-7 -1,-2 -2,-3 -2,-1 -7,-4 -2,-2 -3,-2 -1,-3 -1,-4 -2,-4 -2,-5 -1,-5 -2,-6 0,-6"
    .split(" ")
    .map((cell) => cell.split(",").map(Number)),
};

/** Loads a match of about so many plies, nearly all of them blocks in a field north of the angel. */
export async function longMatch(server, plies) {
  const rules = { power: 1, blocks: 999, rounds: plies / 1000 };
  const width = Math.ceil(Math.sqrt(plies));
  const moves = Array.from({ length: plies }, (_, ply) => {
    if (ply % 1000 === 999) return [(ply + 1) / 1000, 0];
    const row = Math.floor(ply / width);
    return [2 * (ply % width) + (row % 2) - width, 3 + row];
  });
  const { match, angel } = await server.table({ rules });
  await angel.must({ type: "abort", match });
  const model = await server.get(`matches/${match}`);
  const record = {
    ...model,
    match: crypto.randomUUID(),
    moves,
    plies,
    outcome: { winner: "angel", reason: "survived" },
  };
  await server.import(record);
  return { path: `m/${record.match}`, moves };
}
