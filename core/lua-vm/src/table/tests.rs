use std::collections::BTreeMap;

use super::*;
use crate::library::math::Random;

#[test]
fn a_table_agrees_with_a_map_through_random_changes() {
    for seed in 1..60 {
        let (mut random, mut heap) = (Random::new(seed), Heap::new(usize::MAX, false));
        let mut keys = Vec::from_iter((1..=seed).map(Value::from));
        keys.extend([Value::TRUE, 0.into(), 2.5.into(), (-3).into(), heap.table(0, 0).into()]);
        keys.extend((0..seed / 2).map(|index| Value::from(heap.string(format!("key{index}").as_bytes()))));
        let (table, mut model) = (heap.table(seed as usize % 5, seed as usize % 3), BTreeMap::new());
        for step in 0..300 {
            let index = random.next() as usize % keys.len();
            let value = (random.next() % 5 > seed % 4).then_some(Value::from(step));
            table.set(&mut heap, keys[index], value.into());
            model.remove(&index);
            model.extend(value.map(|value| (index, value)));

            for (index, &key) in keys.iter().enumerate() {
                assert_eq!(table.get(key).present(), model.get(&index).copied(), "seed {seed}, step {step}");
            }
            let border = table.length() as i64;
            assert!((border == 0 || !table.get_item(border).is_nil()) && table.get_item(border + 1).is_nil());
            assert_eq!(table.length(), table.search_border());
            let hint = Cell::new(step as u32);
            let after = |key| table.next(key, &hint).ok().unwrap();
            let walked = Vec::from_iter(std::iter::successors(after(Value::NIL), |&(key, _)| after(key)));
            assert_eq!((walked.len(), walked), (model.len(), table.entries().collect()));
        }
    }
}
