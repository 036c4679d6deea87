import {useState} from "react"; import {createRoot} from "react-dom/client";
import * as M from "@mantine/core"; import {Notifications, notifications} from "@mantine/notifications";
import {QueryClient, QueryClientProvider, useQuery, useMutation} from "@tanstack/react-query";
import "@mantine/core/styles.css"; import "@mantine/notifications/styles.css";
import {worker} from "./mocks.js";

const client = new QueryClient();

function App() {
  const [modal, setModal] = useState(false), [drawer, setDrawer] = useState(false), [q, setQ] = useState(""), [name, setName] = useState("");
  const users = useQuery({queryKey: ["users", q], queryFn: () => fetch("/api/users?q=" + q).then(r => r.json())});
  const add = useMutation({mutationFn: () => fetch("/api/users", {method: "POST", body: JSON.stringify({name})}),
    onSuccess() { setModal(false); notifications.show({message: "Invited " + name}); client.invalidateQueries(); }});
  return <M.Container p="md"><M.Group>
    <M.TextInput aria-label="Filter" value={q} onChange={e => setQ(e.target.value)} />
    <M.Button onClick={() => setModal(true)}>Invite</M.Button>
    <M.Tooltip label="Open the settings"><M.Button onClick={() => setDrawer(true)}>Settings</M.Button></M.Tooltip>
    <M.Select aria-label="Team" data={["Web", "Ops"]} /></M.Group>
    <M.Tabs defaultValue="a" mt="md"><M.Tabs.List><M.Tabs.Tab value="a">People</M.Tabs.Tab><M.Tabs.Tab value="b">Log</M.Tabs.Tab></M.Tabs.List>
    <M.Tabs.Panel value="a">{users.isPending ? <M.Loader /> : <M.Table><M.Table.Tbody>{(users.data ?? []).map(u => <M.Table.Tr key={u}><M.Table.Td>{u}</M.Table.Td><M.Table.Td>
      <M.Menu><M.Menu.Target><M.Button variant="subtle">Actions</M.Button></M.Menu.Target><M.Menu.Dropdown><M.Menu.Item>Rename</M.Menu.Item><M.Menu.Item>Archive</M.Menu.Item></M.Menu.Dropdown></M.Menu>
    </M.Table.Td></M.Table.Tr>)}</M.Table.Tbody></M.Table>}</M.Tabs.Panel><M.Tabs.Panel value="b">Nothing yet</M.Tabs.Panel></M.Tabs>
    <M.Modal opened={modal} onClose={() => setModal(false)} title="Invite someone"><M.TextInput label="Name" value={name} onChange={e => setName(e.target.value)} />
      <M.Select label="Role" data={["Admin", "Viewer"]} /><M.Button mt="md" loading={add.isPending} onClick={() => add.mutate()}>Send</M.Button></M.Modal>
    <M.Drawer opened={drawer} onClose={() => setDrawer(false)} title="Settings"><M.Switch label="Emails" /></M.Drawer></M.Container>;
}

// The speed benchmark leaves it out, since the first release cannot run it.
if (!location.search.includes("nomsw")) await worker.start({onUnhandledRequest: "bypass", quiet: true});
createRoot(root).render(<QueryClientProvider client={client}><M.MantineProvider><Notifications /><App /></M.MantineProvider></QueryClientProvider>);
