<script>
  import { Dialog, DropdownMenu, Select } from "bits-ui";
  import { flip } from "svelte/animate";
  import { fly, slide } from "svelte/transition";

  const PRIORITIES = ["Low", "Normal", "Urgent"];
  let tasks = $state(Array.from({ length: 30 }, (_, id) => ({ id, title: `Task ${id + 1}`, priority: "Normal" })));
  let [open, title, priority, notice] = $state([false, "", "Normal", ""]);

  function add(event) {
    event.preventDefault();
    tasks.unshift({ id: crypto.randomUUID(), title, priority });
    [open, notice] = [false, `Added ${title}`];
    setTimeout(() => (notice = ""), 1500);
  }

  function moveDown(index) {
    tasks.splice(index + 1, 0, ...tasks.splice(index, 1));
  }

  function save() {
    const href = URL.createObjectURL(new Blob(tasks.map((task) => `${task.title},${task.priority}\n`)));
    Object.assign(document.createElement("a"), { href, download: "tasks.csv" }).click();
  }
</script>

<header>
  <h1>Tasks</h1>
  <button onclick={save}>Export</button>
  <Dialog.Root bind:open>
    <Dialog.Trigger>New task</Dialog.Trigger>
    <Dialog.Portal>
      <Dialog.Overlay class="overlay" />
      <Dialog.Content class="panel dialog">
        <Dialog.Title>Add a task</Dialog.Title>
        <form onsubmit={add}>
          <label>Title <input bind:value={title} required /></label>
          <Select.Root type="single" bind:value={priority}>
            <Select.Trigger aria-label="Priority">{priority}</Select.Trigger>
            <Select.Portal>
              <Select.Content class="panel" sideOffset={4}>
                {#each PRIORITIES as value}<Select.Item {value}>{value}</Select.Item>{/each}
              </Select.Content>
            </Select.Portal>
          </Select.Root>
          <button>Add</button>
        </form>
      </Dialog.Content>
    </Dialog.Portal>
  </Dialog.Root>
</header>

<ul>
  {#each tasks as task, index (task.id)}
    <li transition:slide animate:flip={{ duration: 200 }}>
      <span>{task.title} ({task.priority})</span>
      <DropdownMenu.Root>
        <DropdownMenu.Trigger>More</DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content class="panel" sideOffset={4}>
            <DropdownMenu.Item onSelect={() => (task.priority = "Urgent")}>Mark as urgent</DropdownMenu.Item>
            <DropdownMenu.Item onSelect={() => moveDown(index)}>Move down</DropdownMenu.Item>
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
    </li>
  {/each}
</ul>

{#if notice}<p role="status" transition:fly={{ y: 40 }}>{notice}</p>{/if}
