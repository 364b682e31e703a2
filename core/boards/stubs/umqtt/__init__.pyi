"""MQTT clients, in `umqtt.simple` and `umqtt.robust`."""
