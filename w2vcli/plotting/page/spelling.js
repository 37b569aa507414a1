// Near spellings, by the rule of `near_spellings` in model/lookup.py. A test compares the two.

const MOST_SUGGESTED = 5;
const LEAST_SIMILARITY = 0.5;
const BEHIND_THE_BEST = 0.15;

/** The places of the spellings that are nearest to `wanted`. Each is an array of letters. */
export function nearestSpellings(wanted, spellings) {
  const found = [];
  spellings.forEach((letters, id) => {
    const lengths = [wanted.length, letters.length];
    const longer = Math.max(...lengths);
    if (Math.min(...lengths) < LEAST_SIMILARITY * longer) return;
    const similarity = 1 - editsBetween(wanted, letters) / longer;
    if (similarity >= LEAST_SIMILARITY) found.push({ id, similarity });
  });
  return found.sort((a, b) => b.similarity - a.similarity).slice(0, MOST_SUGGESTED)
    .filter(({ similarity }, _, [best]) => similarity >= best.similarity - BEHIND_THE_BEST)
    .map(({ id }) => id);
}

/** An edit adds, drops or changes a letter, or swaps two neighbours. */
function editsBetween(a, b) {
  // `row[j]` is the edits between the first i letters of a and the first j of b.
  let [twoAbove, above, row] = [[], [], []];
  for (let i = 0; i <= a.length; i++) {
    [twoAbove, above, row] = [above, row, twoAbove];
    row[0] = i;
    for (let j = 1; j <= b.length; j++) {
      const change = a[i - 1] === b[j - 1] ? 0 : 1;
      row[j] = i ? Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + change) : j;
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], twoAbove[j - 2] + 1);
      }
    }
  }
  return row[b.length];
}
