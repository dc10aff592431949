// Sends a text's blocks to the server a few at a time, and again when a lesson touches them.

import { post } from "./api.js";
import { isProse } from "./blocks.js";
import { byId } from "./dom.js";
import { tell } from "./notices.js";

const BLOCKS_AT_ONCE = 50;
const CHARACTERS_AT_ONCE = 1200;

const isStale = (block) => block.tagged < block.version;
const lengthOf = (blocks) => blocks.reduce((sum, block) => sum + block.length, 0);

export class Tagging {
  #running = null;
  #told = new Set();

  constructor(blocks, mostCharacters, onTagged) {
    Object.assign(this, { blocks, onTagged, atOnce: Math.min(CHARACTERS_AT_ONCE, mostCharacters) });
    byId("pause").onclick = () => (this.#running ? this.stop() : this.run());
  }

  get finished() {
    return !this.blocks.some(isStale);
  }

  async run() {
    if (this.#running) return;
    this.#running = new AbortController();
    const { signal } = this.#running;
    try {
      while (!this.finished) {
        this.#showProgress();
        await this.#tag(this.#next(), signal);
      }
    } finally {
      if (!signal.aborted) this.stop();
    }
  }

  stop() {
    this.#running?.abort();
    this.#running = null;
    this.#showProgress();
  }

  // Tags one block at once, and then in the background the others that `touched` picks.
  async again(first, touched) {
    const paused = !this.#running && !this.finished;
    for (const block of this.blocks) if (block === first || touched(block)) block.version += 1;
    try {
      if (this.blocks.includes(first)) await this.#tag([first]);
    } finally {
      if (!paused) this.run();
    }
  }

  // Those in view come first, so that a reader who scrolls ahead does not wait.
  #next() {
    const stale = this.blocks.filter(isStale);
    const taken = [];
    for (const block of stale.slice(
      Math.max(
        0,
        stale.findIndex((own) => own.inView),
      ),
    )) {
      if (
        taken.length === BLOCKS_AT_ONCE ||
        (taken.length && lengthOf([...taken, block]) > this.atOnce)
      )
        break;
      taken.push(block);
    }
    return taken;
  }

  async #tag(blocks, signal) {
    const versions = blocks.map((block) => block.version);
    const { documents } = await post(
      "tag",
      { texts: blocks.map((block) => block.text), details: true },
      signal,
    );
    blocks.forEach((block, place) => {
      if (versions[place] <= block.tagged) return;
      const { words, sentences, unknown } = documents[place];
      block.words = words.filter((word) => isProse(block, word.start, word.end));
      block.unknown = unknown.filter((span) => isProse(block, ...span));
      Object.assign(block, { sentences, tagged: versions[place] });
    });
    this.onTagged(blocks);
    for (const note of documents.flatMap((own) => own.notes)) {
      if (!this.#told.has(note)) tell(note, { lasting: true });
      this.#told.add(note);
    }
  }

  #showProgress() {
    const [bar, label, pause] = byId("progress").children;
    const left = lengthOf(this.blocks.filter(isStale));
    const begun = this.blocks.every((block) => block.tagged);
    byId("progress").hidden = !left || Boolean(begun && this.#running && left <= this.atOnce);
    bar.value = left ? 1 - left / lengthOf(this.blocks) : 1;
    label.textContent = `${this.#running ? "Tagging" : "Stopped at"} ${Math.floor(100 * bar.value)}%`;
    pause.textContent = this.#running ? "Stop" : "Go on";
  }
}
