// A document in pieces that are tagged and drawn one by one. Offsets count code points, as the
// server's do, and not JavaScript's UTF-16 units.

const LONGEST = 3000;
// The best places to cut come first: a clear end of a sentence, any stop, any space.
const CUTS = [/^.*\p{Ll}{4}[.!?]["”’)]*\s+(?=[\p{Lu}“"])/su, /^.*[.!?]\s+/su, /^.*\s/su, /^.+/su];

export const slice = (text, start, end) => [...text].slice(start, end).join("");

// A word's senses, likeliest first.
export const keysOf = (word) => (word.key ? [word, ...word.others].map((own) => own.key) : []);

export function* blocksOf(document, mostCharacters) {
  const characters = [...document.text];
  const longest = Math.min(LONGEST, mostCharacters);
  for (let offset = 0; offset < characters.length; ) {
    const window = characters.slice(offset, offset + longest).join("");
    const fits = offset + longest >= characters.length;
    const [text] = fits ? [window] : window.match(CUTS.find((cut) => cut.test(window)));
    const length = [...text].length;
    // `version` rises when a lesson may change its senses, and `tagged` follows it.
    yield {
      document,
      offset,
      length,
      text,
      version: 1,
      tagged: 0,
      words: [],
      sentences: [],
      unknown: [],
    };
    offset += length;
  }
}

export function isProse(block, start, end) {
  const overlaps = ([from, to]) => from < block.offset + end && block.offset + start < to;
  return !block.document.not_prose.some(overlaps);
}

// The sentence that a word stands in, as the server takes it.
export function sentenceOf(block, word) {
  const [start, end] = block.sentences.find(([, last]) => word.end <= last);
  return { text: slice(block.text, start, end), span: [word.start - start, word.end - start] };
}

// Where a block stands in its file, such as "page 3", or "" if the file does not say.
export function placeOf({ document, offset }) {
  const [, place = {}] = document.places.findLast(([start]) => start <= offset) ?? [];
  if (place.cue_start) return place.cue_start.split(/[,.]/)[0];
  const parts = [place.chapter, place.sheet, place.page && `page ${place.page}`];
  return [...parts, document.row && `row ${document.row}`].filter(Boolean).join(", ");
}
