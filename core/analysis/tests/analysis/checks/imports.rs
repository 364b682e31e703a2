//! Imports that fail, and attributes that are not there.

use super::check;

#[test]
fn a_missing_module_says_where_it_can_be_had() {
    check(
        "
        import network  # error: these boards have it: pico_w
        from pyb import LED  # error: pyboard
        import dataclasses as d  # warning: a module of CPython
        import os.path  # warning: mip install os-path
        from umqtt.simple import MQTTClient  # warning: mip install umqtt.simple
        import mashine  # warning: did you mean `machine`?
        import cloud.api  # warning: not in the project
        from . import gone  # warning: the package has no `gone`
        from .lost import thing  # warning: no module `lost`
        def later():
            import esp32  # error: esp32
        network.anything(LED(1).on(), d.x, MQTTClient(1, 2, 3).y, thing)
        ",
    );
}

#[test]
fn a_missing_name_is_an_error() {
    check(
        "
        #- lib/probe.py
        def to_kelvin(): pass
        #- main.py
        from probe import to_kelvin, to_kelvn  # error: did you mean `to_kelvin`?
        from machine import Pin, TouchPad  # error: these boards have it: esp32
        from utime import monotonic  # error: use `ticks_ms`
        from collections import defaultdict  # error: has no `defaultdict`
        ",
    );
}

#[test]
fn a_guarded_import_may_fail() {
    check(
        "
        import sys
        try:
            import network
            sys.only_where_there_is_a_network()
        except (OSError, ImportError):
            import fake_network
        try:
            from machine import DAC
        except Exception:
            DAC = None
        TYPE_CHECKING = const(False)
        if TYPE_CHECKING:
            from typing import Any
        if sys.implementation.name != 'micropython':
            import subprocess
        if sys.platform.startswith('esp'):
            import esp
        ",
    );
    check("import sys\nsys.path.append('/sd')\nimport font  # info: not in the project");
}

#[test]
fn a_manifest_says_what_is_installed() {
    check(
        "
        #- manifest.py
        require('os-path')
        require('umqtt.simple')
        require('re')
        #- app/main.py
        import os, re, time, umqtt.simple, machine
        os.path, re.compile('a{2}', re.VERBOSE)
        time.strftime  # info: has no `strftime`
        machine.lost  # error: has no `lost`
        ",
    );
}

#[test]
fn a_folder_of_scripts_hides_no_module() {
    check(
        "#- board: pico_w\n#- bluetooth/scan.py\nimport bluetooth\nbluetooth.BLF()  # error: did you mean `BLE`?",
    );
}

#[test]
fn a_lazy_package_may_give_something_else_than_its_submodule() {
    check(
        "#- pkg/__init__.py\ndef __getattr__(name): pass\n#- pkg/bus.py\n#- main.py\nfrom pkg import bus\nbus.publish()",
    );
}

#[test]
fn the_firmware_lacks_an_attribute() {
    check(
        "
        import time as t, os, hashlib, machine
        from machine import ADC, PWM, Pin
        t.monotonic()  # error: use `ticks_ms`
        os.path.exists('a')  # error: os-path
        f'{t.time()}'.zfill(3)  # error: use a format
        str(1).title()  # error: `str` has no `title`
        (5).bit_length()  # error: `int` has no
        [].push(1)  # error: `list` has no
        hashlib.sha256().hexdigest()  # error: digest().hex()
        ADC(26).read()  # error: these boards have it: esp32
        machine.Pin(1).togle()  # error: did you mean `toggle`?
        Pin.OUTPUT  # error: the class `Pin` has no
        Pin(1).value = 1  # error: call `value(…)`
        class Lamp:
            def __init__(self):
                self.pwm = PWM(Pin(1))
            def dim(self, name: str):
                self.pwm.duty(1)  # error: `PWM` has no `duty`
                name.rjust(3)  # warning: `str` has no
        ",
    );
    check("#- board: esp8266\nimport random\nrandom.randint(1, 2)  # error: these boards have it");
}

#[test]
fn a_class_of_the_project_lacks_an_attribute() {
    check(
        "
        class Counter:
            def __init__(self):
                self.count = 0
            def add(self):
                self.cuont += 1  # warning: did you mean `count`?
                return self.limit  # warning: has no `limit`
        class Mixin:
            def run(self):
                return self._run(), self.supplied_by_a_subclass
        Counter().reset()  # error: has no `reset`
        ",
    );
}

#[test]
fn an_attribute_that_is_tested_for_may_be_missing() {
    check(
        "
        import machine, time
        try:
            time.monotonic()
        except AttributeError:
            pass
        if hasattr(machine, 'DAC'):
            machine.DAC(1)
        class Proxy:
            def __getattr__(self, name): pass
        Proxy().anything
        def annotated(a: time.struct_time): pass
        ",
    );
}
