// The order of virtual tasks. It touches no global.

export class TaskQueue {
  /** The next to run is last. @type {Task[]} */
  tasks = [];
  added = 0;
  /** No task is due before this. */
  heldUntil = 0;

  /** Tasks run by due time, then rank, then the order in which they were first added. @param {Task} task */
  add(task) {
    const order = (task.order ??= ++this.added);
    let [low, high] = [0, this.tasks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const other = this.tasks[middle];
      if ((other.due - task.due || (other.rank ?? 0) - (task.rank ?? 0) || (other.order ?? 0) - order) > 0) low = middle + 1;
      else high = middle;
    }
    this.tasks.splice(low, 0, task);
    return task;
  }

  /** @param {Task | undefined} task */
  remove(task) {
    const index = task ? this.tasks.lastIndexOf(task) : -1;
    if (index >= 0) this.tasks.splice(index, 1);
    return index >= 0;
  }

  /** @param {Task} task @param {number} rank */
  rerank(task, rank) {
    if (this.remove(task)) this.add(Object.assign(task, { rank }));
  }

  get nextDue() {
    const next = this.tasks.at(-1);
    return next ? Math.max(next.due, this.heldUntil) : null;
  }

  /** @param {number} until */
  takeDue(until) {
    return (this.nextDue ?? Infinity) <= until ? this.tasks.pop() : undefined;
  }
}
