// From what was typed to words. This follows tokenizing/cleaning/normalize.py and model/lookup.py, and a test
// checks that both find the same word.

import { chineseSpellings, endings, respellings, verbForms, words } from "./model.js";
import { nearestSpellings } from "./spelling.js";

const RESPELLED = new Map(Object.entries(respellings));
const ENDINGS = new RegExp(`^(?:${endings})$`, "u");
const VERB_FORMS = new Map(Object.entries(verbForms));
const LONGEST_EXPLAINED = 200;
const LONGEST_THAI_SIGNS = 32;

const VIRAMA = "[\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d\u0dca]";
const ARABIC = "[\u0620-\u06d3]";
const EMOJI = "[\u2190-\u2bff\u{1f000}-\u{1faff}]";
const TONE = "\u0e48-\u0e4b";
const STACKED_VOWEL = "\u0e31\u0e34-\u0e39\u0e47\u0e4d";
const THAI_SIGN = "\u0e30-\u0e3a\u0e40-\u0e45\u0e47-\u0e4e";

const compiled = (rules) => rules.map(([pattern, to]) => [new RegExp(pattern, "gu"), to]);
const applied = (rules, text) => rules.reduce((now, [from, to]) => now.replace(from, to), text);

const LETTER_RULES = compiled([
  ["([\u200c\u200d])[\u200c\u200d]+", "$1"],
  ["\u09a4\u09cd\u200d", "\u09ce"],
  ["\u09b0\u200c\u09cd", "\u09b0\u200d\u09cd"],
  // A joiner stays only where it changes the shape of the letters around it.
  [
    `\u200c(?!(?<=${VIRAMA}.)[\u0900-\u0963\u0980-\u0dff]|(?<=${ARABIC}.)${ARABIC})` +
    `|\u200d(?!(?<=${VIRAMA}.)|${VIRAMA}|(?<=${EMOJI}.)${EMOJI})`,
    "",
  ],
  ["\u0985\u09be", "\u0986"],
  ["(?<![\u0e24\u0e26])\u0e45", "\u0e32"],
  // PDFs put a space before a Thai mark.
  [
    `(?<=[\u0e01-\u0e2e]) (?=[${STACKED_VOWEL}${TONE}\u0e4c\u0e30\u0e33])` +
    `|(?<=[${STACKED_VOWEL}]) (?=[${TONE}\u0e4c])|(?<=[${TONE}]) (?=[\u0e30\u0e33])`,
    "",
  ],
]);
// Thai vowels and tone marks that were typed in the wrong order, in two parts, or twice.
const THAI_RULES = compiled([
  ["\u0e40\u0e40", "\u0e41"],
  [`([${TONE}\u0e4c]+)([${STACKED_VOWEL}]+)`, "$2$1"],
  [`\u0e4d([${TONE}]*)\u0e32`, "$1\u0e33"],
  [`([\u0e30\u0e32\u0e33\u0e45]+)([${TONE}]+)`, "$2$1"],
  [`\u0e4d([${TONE}]*\u0e33)`, "$1"],
  [`([${THAI_SIGN}])\\1+`, "$1"],
  [`[${TONE}]+([${TONE}])`, "$1"],
]);
const THAI_SIGNS = new RegExp(`[${THAI_SIGN}]{2,}`, "g");
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]/;
const UNTYPED_JOIN = new RegExp(`(?<=${UNSPACED.source})_(?=.)|(?<=.)_(?=${UNSPACED.source})`, "g");
const FINALS = "ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ";

const repairs = new Map();

function repairedThai(typed) {
  if (!repairs.has(typed)) {
    let [signs, before] = [typed.replace(/(.)\1\1+/g, "$1$1"), ""];
    while (signs !== before && signs.length <= LONGEST_THAI_SIGNS) {
      [before, signs] = [signs, applied(THAI_RULES, signs.normalize())];
    }
    repairs.set(typed, signs);
  }
  return repairs.get(typed);
}

/** The spelling that a corpus would have, case apart. */
function normalized(text) {
  const respelled = text.replace(/[^ -_a-~]/gu, (letter) => RESPELLED.get(letter) ?? letter);
  return applied(LETTER_RULES, respelled).normalize().replace(THAI_SIGNS, repairedThai)
    .trim().replace(/ +\u0e46/g, "\u0e46");
}

const lowered = (text) => text.replaceAll("\u0130", "i").toLowerCase().normalize();

/** A phrase as it is typed in scripts that put no space between words. */
const unjoined = (text) => text.replace(UNTYPED_JOIN, "");

/** What matching part of a word compares. Decomposing lets a half-typed Hangul syllable match. */
const searchable = (plain) => unjoined(plain.replaceAll(" ", "_")).normalize("NFKD");

/** Kiwi spells an ending such as ㄴ as a syllable's final consonant, which no keyboard has. */
const withFinalConsonants = (text) =>
  text.replace(
    /./g,
    (letter) =>
      FINALS.includes(letter) ? String.fromCharCode(0x11a8 + FINALS.indexOf(letter)) : letter,
  );

let builtIndex;

/** The index is built at the first search, so that the page opens sooner. */
function wordIndex() {
  if (!builtIndex) {
    const plain = words.map((word) => lowered(normalized(word)));
    const ids = new Map(words.map((word, id) => [word, id]));
    const letters = plain.map((word) => [...word]);
    builtIndex = { ids, plain, letters, searchable: plain.map(searchable) };
  }
  return builtIndex;
}

/** The words that `typed` is a spelling of: one, none, or several that are spelled alike. */
export function spelledAs(typed) {
  const parts = typed.trim().split(/\s+/);
  // An abbreviation such as e.g. is stored without its last dot.
  const undotted = typed.replace(/(?<=[^.]\.[^.]+)\.$/, "");
  for (const form of new Set([typed, parts.join(" "), parts.join("_"), undotted])) {
    const found = variantsOf(form);
    if (found.length) return found;
  }
  return [];
}

function variantsOf(word) {
  const { ids, plain } = wordIndex();
  const cased = normalized(word);
  const wanted = lowered(cased);
  const own = [word, cased, wanted].find((spelling) => ids.has(spelling));
  if (own !== undefined) return [ids.get(own)];
  const alike = [...plain.keys()].filter((id) => wanted && plain[id] === wanted);
  if (alike.length) return alike;
  const joinless = unjoined(wanted);
  const id = ids.get(withFinalConsonants(wanted)) ??
    words.findIndex((other) => other.includes("_") && unjoined(other) === joinless);
  return id < 0 ? [] : [id];
}

/** The word that `typed` is in the other script of Chinese. Each letter may be in either. */
export function inOtherScript(typed) {
  const wanted = [...lowered(normalized(typed))];
  const found = chineseSpellings.find(([, ...spellings]) => {
    if (spellings[0].length > 2 * wanted.length) return false;
    const usual = spellings.map((spelling) => [...spelling]);
    return usual[0].length === wanted.length &&
      wanted.every((letter, at) => usual.some((spelling) => spelling[at] === letter));
  });
  return found ? [found[0]] : [];
}

/** The words that `typed` may be with an ending, or be a form of, the longest stem first. */
export function stemsOf(typed) {
  const { ids } = wordIndex();
  const word = lowered(normalized(typed.slice(0, LONGEST_EXPLAINED)));
  const stems = [];
  for (let end = word.length; end > 0; end--) {
    const ending = word.slice(end);
    // A verb may have a noun before it, as in 공부했다.
    for (let start = Math.max(0, end - 6); start < end; start++) {
      const piece = `${start ? "" : "^"}${word.slice(start, end)}${ending ? "" : "$"}`;
      const rules = [`${piece} ${ending}$`, `${piece} ${ending[0]}`, piece];
      const verb = VERB_FORMS.get(rules.find((rule) => VERB_FORMS.has(rule)));
      if (verb) stems.push(word.slice(0, start) + verb);
    }
    if (ENDINGS.test(ending)) stems.push(word.slice(0, end));
  }
  return [...new Set(stems.map((stem) => ids.get(stem)))].filter((id) => id !== undefined);
}

/** The words that `typed` may be a stretched form of. Only a dictionary could tell which it is. */
export function unstretched(typed) {
  const wanted = lowered(normalized(typed.slice(0, LONGEST_EXPLAINED)));
  // A digit that is repeated makes another number.
  if (!/(\P{N}{1,2})\1\1/u.test(wanted)) return [];
  const squeezed = (text) => text.replace(/(\P{N})\1+/gu, "$1").replace(/(\P{N}{2})\1+/gu, "$1");
  const [{ plain }, letters] = [wordIndex(), squeezed(wanted)];
  return [...plain.keys()].filter((id) =>
    plain[id][0] === wanted[0] && squeezed(plain[id]) === letters
  );
}

/** The words that `typed` may be a misspelling of. */
export function nearSpellings(typed) {
  const wanted = [...lowered(normalized(typed))];
  return wanted.length > LONGEST_EXPLAINED ? [] : nearestSpellings(wanted, wordIndex().letters);
}

/** The words that start with `typed`, and those that have it further in. */
export function matching(typed) {
  const wanted = searchable(lowered(normalized(typed)));
  const [starting, containing] = [[], []];
  wordIndex().searchable.forEach((word, id) => {
    const place = wanted ? word.indexOf(wanted) : -1;
    if (place >= 0) (place === 0 ? starting : containing).push(id);
  });
  return { starting, containing };
}

/** The words that `typed` is made of, such as covid and 19 for COVID-19. */
export function partsOf(typed) {
  const runs = lowered(normalized(typed.slice(0, LONGEST_EXPLAINED))).match(/[\p{L}\p{M}\p{N}]+/gu);
  return [...new Set((runs ?? []).flatMap(fewestWords))];
}

/** The fewest words that spell a run of letters. In spaced scripts only a number splits it. */
function fewestWords(run) {
  const { ids } = wordIndex();
  const mayEnd = (end) => {
    const pair = run.slice(end - 1, end + 1);
    return end === run.length || UNSPACED.test(pair) || /\d\D|\D\d/.test(pair);
  };
  const best = [[]];
  for (let end = 1; end <= run.length; end++) {
    for (let start = 0; start < end && mayEnd(end); start++) {
      const id = best[start] && ids.get(run.slice(start, end));
      if (id !== undefined && !(best[end]?.length <= best[start].length + 1)) {
        best[end] = [...best[start], id];
      }
    }
  }
  return best[run.length] ?? [];
}
