// The known results, in the order in which they are best met.

/** @import { Cell } from "../lib/types.js" */

/**
 * @typedef {object} Stop
 * @property {string} id
 * @property {string} title
 * @property {string} credit
 * @property {string} standing How sure the result is.
 * @property {string} text
 * @property {string} picture Rows of cells, as `drawing.js` reads them.
 * @property {string} preset
 * @property {string} [longer] The preset to watch, if that one would be tedious to play.
 * @property {string} beat The house bot to try to beat.
 * @property {[angel: string, devil: string, pace_ms: number]} watch
 * @property {{ label: string, preset: string, opening?: Cell[], angel?: string }} [encore] A second match, played
 *   flat out by the same bots unless it names another angel. One with an opening is then played back from its start.
 */

/** A dead end, a door shut behind the runner, and the squeeze. The next block traps her. */
const RUNNERS_END = `1,14 0,2 1,15 0,4 1,16 0,6 1,17 0,8 1,18 0,10 1,19 0,12 1,20 0,14 0,20 0,16 0,14 0,18 2,13 0,16 2,14
  0,18 2,15 0,16 2,16 0,18 2,17 0,16 2,18 0,18 2,19 0,16 2,20 0,18 2,21 0,16 -1,13 0,18 -1,14 0,16 -1,15 0,18 -1,16 0,16
  -1,17 0,18 -1,18 0,16 -1,19 0,18 -1,20 0,16 -1,21 0,18 -2,13 0,16 -2,14 0,18 -2,15 0,16 -2,16 0,18 -2,17 0,16 -2,18 0,18
  -2,19 0,16 -2,20 0,18 -2,21 0,16 0,13 0,18 1,13 0,16 0,21 0,18 1,21 0,16 0,15 0,18 0,16 0,19 0,17 0,18`;

/** While the angel flies 68 moves due north, the devil lays a plate just past the end of her road's third leg. */
const PLATE = Array.from({ length: 68 }, (_, round) => {
  const blocks = [0, 1, 2].map((nth) => 3 * round + nth);
  const cells = blocks.map((n) => [(n % 6) - 3, 718 + (Math.floor(n / 6) % 7), Math.floor(n / 42) - 2]);
  return [...cells, [0, 7 * (round + 1), 0]];
}).flat();

/** @type {{ title: string, stops: Stop[] }[]} */
export const CHAPTERS = [
  {
    title: "The devil's victories",
    stops: [
      {
        id: "berlekamp",
        title: "A king is always caught",
        credit: "Berlekamp, 1982",
        standing: "Proved",
        text: `An angel of power 1 steps like a chess king, and that is too slow. While she is still far off, the devil
          puts three stones near each corner of a large square. From then on one block a move holds whichever side she
          runs at. She never gets 17 cells away, and by his 238th block she cannot move.`,
        picture: "+#+#+#+## ........+ ........# ........+ .....A..# ........+ ........#",
        preset: "berlekamp-ring",
        longer: "berlekamp",
        beat: "berlekamp",
        watch: ["sharp-angel", "berlekamp", 120],
      },
      {
        id: "wall",
        title: "The fool who only flies north",
        credit: "Conway, 1996",
        standing: "Proved; this size checked by search",
        text: `An angel who promises to go north on every move is doomed. All her futures lie in a cone, so the
          devil starts a thin wall across it, far ahead. The nearer she comes, the less of the wall matters, and that
          part is solid when she arrives.`,
        picture: "#+#+###+# .~~~~~~~. ..~~~~~.. ...~~~... ....A.... ......... .........",
        preset: "wall",
        beat: "wall",
        watch: ["sharp-angel", "wall", 600],
      },
      {
        id: "thick-wall",
        title: "A faster fool, a thicker wall",
        credit: "Conway, 1996",
        standing: "Proved; this size checked by search",
        text: `The same plan works against any power, with a wall too thick to jump. The devil builds it in stages, each
          of which adds a share of one row, and always starts straight ahead of her. Against power 2, three blocks a
          turn put the wall 30 rows off. With only one, he still traps her, 10,932 rows from her start.`,
        picture: "+#+#+#+#+ ######### .~~~~~~~. ...~~~... ....A.... ......... .........",
        preset: "fool-trapped",
        beat: "conway",
        watch: ["sharp-angel", "conway", 200],
        // No angel sees a wall so far off, and this one spends no time looking.
        encore: { label: "Watch one block a turn do it", preset: "far-wall", angel: "random-angel" },
      },
      {
        id: "lax-fool",
        title: "The fool who never turns south",
        credit: "Conway, 1996",
        standing: "Proved; this size checked by search",
        text: `Let her also slide sideways, and she still loses. The devil answers each slide with a fence on her row,
          first ahead of her and then behind, until she has to go north after all. Each step north gives him a block
          for his wall, 27 rows off.`,
        picture: "#+++#+++# ......... ......... ......... ..#.A#... ~~~~~~~~~ ~~~~~~~~~",
        preset: "lax-fool-trapped",
        beat: "conway",
        // The sharp angel never slides, and so would meet no fence.
        watch: ["casual-angel", "conway", 300],
      },
      {
        id: "outward",
        title: "The fool who never turns back",
        credit: "Conway, 1996",
        standing: "Proved; this size checked by search",
        text: `An angel who must always get farther from her start loses too, at any power. Our devil bends the wall into
          a ring, with no side that she could slide along, so the arc that she can reach keeps shrinking. The lesson is
          that a winning angel has to be ready to retreat.`,
        picture: "..+#+#... ......#+. .......#. ~~~..A.+# ~~~~~...+ ~~~~~~..# ~~~~~~...",
        preset: "outward-trapped",
        beat: "conway",
        watch: ["sharp-angel", "conway", 400],
      },
      {
        id: "big-horseshoe",
        title: "Fleeing near blocks fails",
        credit: "Conway, 1996",
        standing: "Shown by one match",
        text: `Why not just keep away from the nearest block? Because then the devil can steer her. He builds a big
          horseshoe out of her sight, shoos her into it with a block at her heels, and closes the mouth. You know her
          rule now: see if you can herd her yourself.`,
        picture: ".#######. .#.....#. .#.....#. .#.....#. .#..A..#. ......... ...##....",
        preset: "big-horseshoe",
        beat: "shy",
        watch: ["shy", "big-horseshoe", 200],
      },
      {
        id: "small-horseshoe",
        title: "Fleeing far blocks fails",
        credit: "Conway, 1996",
        standing: "Shown by one match",
        text: `The opposite plan is to fly away from where the blocks are on average. One block a billion cells to the
          south then sends her due north, and a small trap on that line is ready before she gets there. The box under
          the board reaches any cell.`,
        picture: "..#####.. ..#####.. ..##.##.. ..##.##.. ......... ....A.... .........",
        preset: "small-horseshoe",
        beat: "wary",
        watch: ["wary", "small-horseshoe", 450],
      },
    ],
  },
  {
    title: "The angel wins",
    stops: [
      {
        id: "runner",
        title: "A nice devil is no match",
        credit: "Máthé, 2007",
        standing: "Proved",
        text: `A nice devil never blocks a cell that the angel could have reached earlier. She beats him by running with
          her left hand on the wall: he cannot lengthen her way as fast as she runs it. Máthé then showed that if any
          devil could trap her, a nice one could, so power 2 wins. That step gives no strategy, and a free devil does
          catch this runner.`,
        picture: "~~#...... ~~##..... ~~.##.... ~~...A... ~~....... ~~....... ~~.......",
        preset: "nice-devil",
        beat: "runner",
        watch: ["runner", "sharp-devil", 700],
        encore: {
          label: "Watch a free devil catch her",
          preset: "classic",
          opening: RUNNERS_END.split(/\s+/).map((cell) => cell.split(",").map(Number)),
        },
      },
      {
        id: "kloster",
        title: "Power 2 is never trapped",
        credit: "Kloster, 2007",
        standing: "The theorem proved; this bot argued",
        text: `This is the answer to Conway's question, as a strategy that you can sit down against. She gives up the
          western half of the board and walks north along its border. Whenever some blocks are worth the detour, two
          steps for each, she gives up the ground around them too. Every trap is on the far side of the border before
          it can be shut.`,
        picture: "~~....#.. ~~~#~#... ~~~~~#... ~~#~#.... ~~..A.... ~~....... ~~.......",
        preset: "classic",
        beat: "kloster",
        watch: ["kloster", "sharp-devil", 400],
      },
      {
        id: "phantom",
        title: "Single steps, slow blocks",
        credit: "Bowditch, 2007",
        standing: "The theorem proved; this bot argued",
        text: `Bowditch changed the game: she takes single steps along the axes, and a cell needs five hits to be blocked.
          If the devil also spares her trail, she need only follow the wall into each dead end and out again. A block
          costs him five turns and her at most four steps.`,
        picture: "~~....... ~~#4..... ~~.#..... ~~.#2.... ~~A...... ~~....... ~~.......",
        preset: "bowditch-2",
        beat: "phantom",
        watch: ["phantom", "sharp-devil", 400],
      },
      {
        id: "bowditch",
        title: "Skipping the dead ends",
        credit: "Bowditch, 2007",
        standing: "The theorem proved; this bot argued",
        text: `A devil who may hit her trail would shut that walker in. So this angel works out which dead ends he could
          close, and walks past them as if they were wall already. Ours finds them by a minimum cut, where the paper
          searches.`,
        picture: "~~....... ~~##..... ~~~#..... ~~34..... ~~.A..... ~~....... ~~.......",
        preset: "bowditch-1",
        beat: "bowditch",
        watch: ["bowditch", "sharp-devil", 400],
      },
      {
        id: "power-4",
        title: "From five hits to power 4",
        credit: "Bowditch, 2007",
        standing: "The theorem proved; this bot argued",
        text: `Crosses of five cells tile the board. Take each cross for one cell that needs five hits, and a step to the
          next cross is a jump of at most 4. The same angel now wins the ordinary game.`,
        picture: "...~..... ..~#~.... ...~+.... ...+A+... ....+.#.. ......... .........",
        preset: "power-4",
        beat: "bowditch",
        watch: ["bowditch", "sharp-devil", 500],
      },
      {
        id: "wastlund",
        title: "Less than power 2 is enough",
        credit: "Wästlund, 2008",
        standing: "The theorem proved; this bot argued",
        text: `This angel jumps two cells north or south but only one sideways: 14 moves, where the king has 8 and
          power 2 has 24. Read as triangles, the cells still let her outrun the devil along a wall. The result is
          Wästlund's; the strategy that our bot plays is our own.`,
        picture: "~~~#..... ~~~##.... ~~~...... ~~~.A.... ~~~...... ~~~...... ~~~......",
        preset: "wastlund",
        beat: "wastlund",
        watch: ["wastlund", "sharp-devil", 400],
      },
    ],
  },
  {
    title: "Three dimensions",
    stops: [
      {
        id: "guardians",
        title: "A road inside a highway",
        credit: "After Kutz, 2005",
        standing: "The theorem proved; this bot argued",
        text: `Space fell before the plane did, to guardians on every scale who each keep the way clear for the one below.
          Ours steer a wide highway and a narrow road inside it, always to a junction from which most ways on hold few
          blocks. So at power 13 she has a free cell in any match, even against three blocks a turn. Gács later won the
          plane in this manner, with a power far beyond what a match allows.`,
        picture: ".####+++. .####+++. ....+++.. ....+++.. ...+A+... .#.+++... ...+++...",
        preset: "highway",
        beat: "guardians",
        watch: ["guardians", "sharp-devil", 100],
        encore: { label: "Watch her steer round a plate", preset: "highway", opening: PLATE },
      },
      {
        id: "space",
        title: "One plane is room enough",
        credit: "After Kloster, 2007",
        standing: "The theorem proved; this bot argued",
        text: `Once the plane was won, so was space, and at power 2: she stays in one layer and ignores every block above
          and below. The controls under the board step through the layers, and cut along any axis.`,
        picture: "~~....... ~~~#..... ~~##..... ~~..A.... ~~....... ~~....... ~~.......",
        preset: "space",
        beat: "kloster",
        watch: ["kloster", "sharp-devil", 500],
      },
      {
        id: "one-plane",
        title: "A wall across her way",
        credit: "After Bollobás and Leader, 2006",
        standing: "Argued for this many moves",
        text: `In space even a fool has a chance. She flies one layer north on each move, and the devil builds in a
          single plane across her way. Conway's wall now has to cover an area where it covered a line, and he cannot
          keep up. Pick a layer well ahead of her, and try.`,
        picture: "......... ##.###.#. ......... ......... ....A.... ......... .........",
        preset: "one-plane",
        beat: "planes",
        watch: ["planes", "sharp-devil", 500],
      },
      {
        id: "two-planes",
        title: "Two walls",
        credit: "After Bollobás and Leader, 2006",
        standing: "Argued for this many moves",
        text: `A second plane lets him steer her with one wall towards the other, and still she is known to last for
          ever. Our bot picks the cell from which a random flight would meet the fewest blocks, which sees her through
          this match.`,
        picture: "......... ##.###.#. ......... .#.##.... ....A.... ......... .........",
        preset: "two-planes",
        beat: "planes",
        watch: ["planes", "sharp-devil", 700],
      },
      {
        id: "three-planes",
        title: "Three planes",
        credit: "Your turn",
        standing: "Open problem",
        text: `Nobody knows whether she lasts for ever against three planes. Here is a small taste, with a
          stronger devil: four blocks a turn, and nine moves in which to stop her. This opponent can be beaten, if you choose your planes with care.`,
        picture: ".#######. ..#.###.. ...#.#... ......... ....A.... ......... .........",
        preset: "three-planes",
        beat: "casual-angel",
        watch: ["planes", "sharp-devil", 450],
      },
    ],
  },
];
