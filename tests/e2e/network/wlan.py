import time

import network

station = network.WLAN(network.STA_IF)
try:
    station.connect("home", "password")
except OSError:
    print("inactive", station.status() == network.STAT_IDLE)
station.active(True)
station.connect("")
time.sleep(2)
print(station.status() == network.STAT_NO_AP_FOUND)
station.connect("home", "password")
print(station.status() == network.STAT_CONNECTING, station.isconnected(), station.ifconfig()[0])
time.sleep(2)
print(station.status(), station.isconnected(), station.ifconfig()[0], network.WLAN().config("ssid"))
station.disconnect()
print(station.isconnected())

access_point = network.WLAN(network.WLAN.IF_AP)
access_point.config(essid="board", password="password")
access_point.active(True)
print(access_point.config("ssid"), access_point.ipconfig("addr4"), access_point.status("stations"))
