//! Steps, and the stacks that they move through.

use serde_json::json;

use crate::support::dap::{Debugger, text};

const CALLS: &str = "\
def double(x):
    y = x * 2
    return y
def both(a):
    b = double(a) + double(1)
    return b
first = both(3) #!
second = sorted([2, 1], key=double)
print(first,
      len(second))
done = True
";

#[test]
fn in_over_and_out() {
    let mut debugger = Debugger::at_mark(CALLS, json!({}));
    assert_eq!(debugger.walk("stepIn", 2), [5, 2]);
    assert_eq!(debugger.stack(), "double:2 both:5 <module>:7");
    let page = debugger.request("stackTrace", json!({ "threadId": 1, "startFrame": 1, "levels": 1 }));
    assert_eq!((&page["stackFrames"][0]["name"], &page["totalFrames"]), (&json!("both"), &json!(3)));
    assert_eq!(debugger.walk("next", 2), [3, 6]);
    assert_eq!([debugger.go("stepOut"), debugger.go("next")], [7, 8]);
    assert_eq!(debugger.walk("stepIn", 3), [2, 3, 2]);
    assert_eq!((debugger.stack(), debugger.watch("x")), ("double:2 <module>:8".into(), "2".into()));
    assert_eq!([debugger.go("stepOut"), debugger.go("next"), debugger.go("next")], [8, 9, 11]);
    debugger.order("next");
    assert_eq!(debugger.end(), 0);
}

#[test]
fn over_a_recursive_call_and_into_a_handler() {
    let source = "\
def down(n):
    if n:
        down(n - 1) #!
    try:
        1 // n
    except ZeroDivisionError:
        n = -1
    return n
down(2)
";
    let mut debugger = Debugger::at_mark(source, json!({}));
    debugger.break_at("main.py", json!([]));
    assert_eq!((debugger.go("next"), debugger.watch("n")), (4, "2".into()));
    assert_eq!(debugger.go("stepBack"), 3);
    assert_eq!(debugger.walk("stepIn", 3), [2, 3, 2]);
    assert_eq!(debugger.walk("next", 6), [4, 5, 6, 7, 8, 4]);
    assert_eq!(debugger.watch("n"), "1");
}

#[test]
fn a_generator_steps_to_its_consumer_and_back() {
    let source = "def count(x):\n    yield x\n    yield 2\nfor n in count(1): #!\n    m = n\nend = 1\n";
    let mut debugger = Debugger::at_mark(source, json!({}));
    assert_eq!([debugger.go("stepIn"), debugger.go("next")], [2, 5]);
    assert_eq!(debugger.walk("stepIn", 5), [4, 3, 5, 4, 6]);
}

const TASKS: &str = "\
import asyncio
async def nap(ms):
    await asyncio.sleep_ms(ms)
async def work(name, ms):
    await nap(ms)
    last = name
async def main():
    tasks = [asyncio.create_task(work(name, ms)) for name, ms in (('slow', 50), ('quick', 10))]
    await asyncio.sleep_ms(1)
    await asyncio.gather(*tasks) #!
    end = 1
asyncio.run(main())
";

#[test]
fn suspended_tasks_are_stacks_and_a_step_stays_in_its_task() {
    let mut debugger = Debugger::at_mark(TASKS, json!({ "fast": true }));
    assert_eq!(debugger.stack(), "main:10 <module>:12");
    let threads = debugger.threads();
    assert_eq!(
        Vec::from_iter(threads.iter().map(|it| text(&it["name"]))),
        ["Main thread", "Task: work", "Task: work"]
    );
    let mut slow = None;
    for task in &threads[1..] {
        assert_eq!(debugger.stack_of(task["id"].clone()), "nap:3 work:5");
        let frame = debugger.frames_of(task["id"].clone()).remove(1);
        let name = debugger.request("evaluate", json!({ "expression": "name", "frameId": frame["id"] }));
        slow = slow.or((name["result"] == "'slow'").then(|| task["id"].clone()));
    }
    assert_eq!([debugger.go("next"), debugger.go("stepBack")], [11, 10]);
    debugger.thread = slow.unwrap();
    assert_eq!((debugger.go("next"), debugger.watch("name")), (6, "'slow'".into()));
    assert_eq!(debugger.go("next"), 11);
}

#[test]
fn a_handler_stands_on_what_it_interrupted() {
    for hard in ["False", "True"] {
        let source = format!(
            "import machine, time\nticks = 0\ndef tick(timer):\n    global ticks\n    ticks += 1\n\
             machine.Timer(period=10, callback=tick, hard={hard})\n\
             time.sleep_ms(35) #!\ntime.sleep_ms(10)\nend = 1\n"
        );
        let mut debugger = Debugger::at_mark(&source, json!({ "for": "1s" }));
        assert_eq!((debugger.go("next"), debugger.watch("ticks")), (8, "3".into()));
        debugger.go("stepIn");
        assert_eq!(debugger.stack(), "tick:5 <interrupt>:0 <module>:8");
        assert_eq!(debugger.walk("next", 2), [9, 5]);
        assert_eq!(debugger.stack(), "tick:5 <interrupt>:0");
    }
}

#[test]
fn threads_have_stacks_of_their_own() {
    let source = "\
import _thread, time
def worker(n):
    time.sleep_ms(5)
    n += 1 #!
    time.sleep_ms(20)
    n += 1
_thread.start_new_thread(worker, (1,))
for _ in range(9):
    time.sleep_ms(10)
";
    let mut debugger = Debugger::at_mark(source, json!({ "fast": true }));
    assert_eq!(
        debugger.threads(),
        [json!({ "id": 1, "name": "Main thread" }), json!({ "id": 2, "name": "Thread 2: worker" })]
    );
    assert_eq!((debugger.stack(), debugger.stack_of(json!(1))), ("worker:4".into(), "<module>:9".into()));
    assert_eq!(debugger.walk("next", 3), [5, 6, 8]);
    assert_eq!(debugger.thread, 1);
}

#[test]
fn native_and_viper_functions_step_by_line() {
    let source = "\
@micropython.viper
def fill(data: ptr8, n: int) -> int:
    big = uint(0xffffffff)
    low = int(big) #!
    for i in range(n):
        data[i] = i + 1
    return low
@micropython.native
def run(data):
    result = fill(data, 2)
    return result
data = bytearray(3)
print(run(data), data)
";
    let mut debugger = Debugger::at_mark(source, json!({}));
    assert_eq!(debugger.stack(), "fill:4 run:10 <module>:13");
    assert_eq!(debugger.set(&["Locals"], "n", "n + 1"), "3");
    assert_eq!(debugger.walk("next", 4), [5, 6, 5, 6]);
    let shown = ["big", "low", "i", "data"].map(|name| debugger.find(&["Locals", name]));
    let shown = shown.map(|it| format!("{} {}", text(&it["type"]), text(&it["value"])));
    assert_eq!(shown[..3], ["uint 4294967295", "int -1", "int 1"]);
    assert!(shown[3].starts_with("ptr8 ptr8(0x2000"), "{}", shown[3]);
    assert_eq!(debugger.watch("big + low"), "4294967294");
    assert_eq!([debugger.go("stepBack"), debugger.go("stepOut"), debugger.go("next")], [5, 10, 11]);
    debugger.finish();
    assert_eq!(debugger.output("stdout"), "-1 bytearray(b'\\x01\\x02\\x03')\n");
}
