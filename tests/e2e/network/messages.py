import sys

from umqtt.robust import MQTTClient

client = MQTTClient("me", "127.0.0.1", int(sys.argv[1]), "u", "p", keepalive=300)
client.set_last_will("w", "bye", retain=True, qos=1)
client.set_callback(print)
print(client.connect(), client.check_msg())
client.subscribe("t", 1)
client.publish("é", b"x" * 200, qos=1)
client.disconnect()
