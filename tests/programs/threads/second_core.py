# board: pico
import _thread
import time

start = time.ticks_ms()


def beat():
    for n in range(3):
        time.sleep_ms(100)
        print("core 1", _thread.get_ident(), time.ticks_diff(time.ticks_ms(), start) // 50)


_thread.start_new_thread(beat, ())
try:
    _thread.start_new_thread(beat, ())
except OSError as error:
    print(error)
time.sleep_ms(150)
print("core 0", _thread.get_ident(), time.ticks_diff(time.ticks_ms(), start) // 50)
