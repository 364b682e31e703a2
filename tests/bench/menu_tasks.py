# Cooperative tasks on generators: debounced buttons drive a menu's state machine, which a display redraws.
import heapq
from collections import deque, namedtuple

Event = namedtuple("Event", ("name", "time"))


class Scheduler:
    def __init__(self):
        self.now, self.queue, self.order = 0, [], 0

    def add(self, task, delay=0):
        self.order += 1
        heapq.heappush(self.queue, (self.now + delay, self.order, task))

    def run(self, until):
        while self.queue and self.now < until:
            self.now, _, task = heapq.heappop(self.queue)
            self.add(task, next(task))


class Screen:
    def handle(self, event):
        return getattr(self, "on_" + event.name, lambda: self)()


class Menu(Screen):
    def __init__(self, settings):
        self.settings, self.cursor = settings, 0
        self.names = sorted(settings)

    @property
    def selected(self):
        return self.names[self.cursor]

    def on_down(self):
        self.cursor = (self.cursor + 1) % len(self.names)
        return self

    def on_enter(self):
        return Editor(self)

    def lines(self):
        for name in self.names:
            yield "%s%-10s%4d" % (">" if name == self.selected else " ", name, self.settings[name])


class Editor(Screen):
    def __init__(self, menu):
        super().__init__()
        self.menu = menu

    def on_down(self):
        self.menu.settings[self.menu.selected] += 1
        return self

    def on_enter(self):
        return self.menu

    def lines(self):
        yield self.menu.selected.upper()
        yield from self.menu.lines()


scheduler, events = Scheduler(), deque((), 16)
state = {"screen": Menu({"contrast": 5, "volume": 3, "timeout": 30, "channel": 1}), "drawn": 0}


def button(name, period):
    history = 0
    while True:
        history = (history << 1 | (scheduler.now % period < period // 2)) & 0x1F
        if history == 0x0F:
            events.append(Event(name, scheduler.now))
        yield 1


def controller():
    while True:
        while events:
            state["screen"] = state["screen"].handle(events.popleft())
        yield 5


def display():
    while True:
        state["drawn"] += len("\n".join(list(state["screen"].lines())))
        yield 20


for task in (button("down", 23), button("enter", 101), button("back", 57), controller(), display()):
    scheduler.add(task)
scheduler.run(120000)
print(state["drawn"])
