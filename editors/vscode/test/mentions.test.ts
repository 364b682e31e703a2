import assert from "node:assert/strict";
import { test } from "node:test";
import { mentions } from "../src/debug/mentions";

const SOURCE = `limit = 3
class Motor:
    def run(
        self, speed=1
    ):
        """about: other"""
        def inner():
            hidden = 1
        self.pwm.duty(speed, freq=f"text") # note
        done = self.level == speed
        later = 2
total = limit
`;

const at = (line: number): Record<string, number> => Object.fromEntries(mentions(SOURCE, line));

test("a function's names are at their last line so far, without those of strings, calls and inner functions", () => {
  assert.deepEqual(at(9), { def: 2, self: 3, speed: 9, "self.pwm": 8, done: 9, "self.level": 9 });
});

test("a module's names leave out its classes and functions", () => {
  assert.deepEqual(at(11), { limit: 11, total: 11 });
  assert.deepEqual(at(1), { limit: 0, class: 1, Motor: 1 });
});
