import os
import time

os.putenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
for seconds in (1700000000, 1690000000, 1698541199, 1698541200):
    local = time.localtime(seconds)
    print(local, time.gmtime(seconds)[3], time.mktime(local) - seconds)
for month in (1, 7):
    print([time.mktime((2023, month, 1, 12, 0, 0, 0, 0) + flag) for flag in ((), (-1,), (0,), (1,))])
os.putenv("TZ", "EST5")
print(time.localtime(0), os.getenv("TZ"))
os.unsetenv("TZ")
print(os.getenv("TZ"), os.getenv("TZ", "none"))
