import io
import select
import time


class Device(io.IOBase):
    events = 0

    def ioctl(self, request, wanted):
        if request != 3:
            return -1
        return self.events if self.events < 0 else self.events & (wanted | select.POLLHUP)


device, poller = Device(), select.poll()
poller.register(device)
start = time.ticks_ms()
print(poller.poll(5), time.ticks_diff(time.ticks_ms(), start) >= 4)
for device.events in (select.POLLIN, select.POLLIN | select.POLLOUT, select.POLLHUP):
    print([(found is device, events) for found, events in poller.poll()])
device.events = select.POLLIN
print([events for _, events in poller.ipoll(0, 1)], list(poller.ipoll(0)))
poller.modify(device, select.POLLIN)
print(len(poller.poll(0)))

device.events = -5
for action in (poller.poll, lambda: poller.modify(Device(), 1), lambda: select.poll().register("text")):
    try:
        action()
    except OSError as error:
        print(error)
poller.unregister(device)
poller.unregister(device)
print(poller.poll(0))
