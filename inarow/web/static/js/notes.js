// Messages for the user. Each describes some part of the page's state, and goes when that changes.

export class Notes {
  #byTopic = new Map();

  /** Keeps `note` until `subject()` changes, or another note on its topic comes. */
  add(topic, note, subject) {
    const described = JSON.stringify(subject());
    const holds = () => JSON.stringify(subject()) === described;
    this.#byTopic.set(topic, { ...note, topic, holds });
  }

  drop(topic) {
    this.#byTopic.delete(topic);
  }

  get(topic) {
    return this.#current.get(topic);
  }

  get all() {
    return [...this.#current.values()];
  }

  get #current() {
    for (const [topic, note] of this.#byTopic) if (!note.holds()) this.#byTopic.delete(topic);
    return this.#byTopic;
  }
}
