//! Seeded random heaps and expressions. The expressions go through the parser, as a user's do.

use heapsets_engine::evaluate::Evaluator;
use heapsets_engine::evaluate::Summary;
use heapsets_engine::explain::paths::{FoldedPath, PathFinder, Step};
use heapsets_engine::language::parse;
use heapsets_engine::{Scope, needs};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::model::*;
use crate::naive::Set;

pub fn heaps() -> impl Strategy<Value = Model> {
    (1..24_u32).prop_flat_map(|count| {
        let objects = vec(
            (select(&[0, BASE, BASE, LEAF, LEAF, ARRAY, INTS, REF, REF, CLASS]), 0..3_u32),
            count as usize,
        );
        let edges = vec((0..count, 0..12_usize, 0..count), 0..3 * count as usize);
        (objects, edges, vec(0..count, 0..4)).prop_map(|(objects, edges, roots)| {
            let (classes, generations): (Vec<_>, _) = objects.into_iter().unzip();
            let edge = |(from, choice, to): (u32, usize, u32)| {
                let links: &[_] = match classes[from as usize] {
                    BASE => &[NEXT, DATA],
                    LEAF => &[NEXT, DATA, EXTRA],
                    ARRAY => &[SLOT],
                    REF => &[WEAK, FINAL, PHANTOM],
                    CLASS => &[STATIC],
                    _ => return None,
                };
                Some((from, links[choice % links.len()], to))
            };
            let edges = edges.into_iter().filter_map(edge).collect();
            let leaf_mirror = classes.iter().position(|&class| class == CLASS).map(|object| object as u32);
            Model { classes, edges, roots, generations, leaf_mirror }
        })
    })
}

fn expressions() -> impl Strategy<Value = String> {
    let class = || {
        select(&[
            "*",
            "a.*",
            "a.Base",
            "a.Base.Leaf",
            "a.Base$Leaf",
            "a.Shape",
            "a.Shape[]",
            "*[]",
            "int[]",
            "b.Ref",
            "java.lang.Object",
            "java.lang.Object[]",
            "java.lang.Cloneable",
            "java.lang.Class",
            "no.Such",
        ])
    };
    let leaf = prop_oneof![
        4 => (class(), any::<bool>()).prop_map(|(class, sub)| format!("<objects class='{class}' subclasses='{sub}'/>")),
        1 => Just("<roots/>".to_owned()),
        1 => select(&["#1:*", "#3:*", "*: warm", "*"]).prop_map(|name| format!("<generation name='{name}'/>")),
        2 => select(&Scope::ALL).prop_map(|scope| format!("<{}/>", scope.name())),
    ];
    leaf.prop_recursive(4, 24, 3, move |inner| {
        let entry = (select(&["allowed", "forbidden"]), select(&["next", "data", "extra", "referent", "all", "none"]))
            .prop_map(|(list, field)| format!("<{list} field='{field}'/>"));
        let rule = (class(), vec(entry, 0..3)).prop_map(|(class, list)| format!("<class name='{class}'>{}</class>", list.concat()));
        let reachable = (inner.clone(), proptest::option::of(inner.clone()), vec(rule, 0..3)).prop_map(|(from, filter, rules)| {
            let filter = filter.map(|filter| format!("<object-filter>{filter}</object-filter>")).unwrap_or_default();
            format!("<reachable-objects><from>{from}</from>{filter}<field-filter>{}</field-filter></reachable-objects>", rules.concat())
        });
        prop_oneof![
            (select(&["and", "or"]), vec(inner.clone(), 2..4)).prop_map(|(tag, all)| format!("<{tag}>{}</{tag}>", all.concat())),
            (select(&["not", "retained-objects"]), inner).prop_map(|(tag, one)| format!("<{tag}>{one}</{tag}>")),
            reachable,
        ]
    })
}

fn bytes(set: &Set) -> u64 {
    set.iter().map(|&object| size_of(object)).sum()
}

/// Follows a path through the model's edges.
fn end_of(model: &Model, path: &FoldedPath) -> u32 {
    path.steps.iter().fold(path.root.object, |at, step| {
        let collection = step.contents.map(|contents| contents.collection);
        let field = step.link.map(|link| (at, link, collection.unwrap_or(step.target)));
        let mut edges = field.into_iter().chain(collection.map(|array| (array, SLOT, step.target)));
        assert!(
            step.holder == at && (step.repeats > 1 || edges.all(|edge| model.all_edges().contains(&edge)))
        );
        step.target
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn members_and_figures_are_the_naive_ones(model in heaps(), xml in expressions()) {
        let (heap, set) = (model.snapshot(), parse(&xml, "set").unwrap().remove(0));
        let (found, expected) = (Summary::of(&Evaluator::new(&heap, true), &set), model.members(&set.expression));
        prop_assert_eq!(&found.members.iter().collect::<Set>(), &expected);
        prop_assert_eq!(found.total.bytes, bytes(&expected));
        prop_assert_eq!(found.retained_bytes, bytes(&model.retained(&expected)));
        for scope in Scope::ALL {
            prop_assert_eq!(found.scopes[scope as usize].bytes, bytes(&(&expected & &model.scope(scope))));
        }
        prop_assert_eq!(found.classes.iter().map(|part| part.tally.bytes).sum::<u64>(), found.total.bytes);
        prop_assert_eq!(found.generations.iter().map(|part| part.tally.bytes).sum::<u64>(), found.total.bytes);
    }

    #[test]
    fn ages_that_are_not_needed_change_nothing(model in heaps(), xml in expressions()) {
        let expression = parse(&xml, "set").unwrap().remove(0).expression;
        let needed = needs::ages(&expression, &model.builder().classes);
        let mut aged = model.clone();
        for (&class, generation) in model.classes.iter().zip(&mut aged.generations) {
            *generation = (*generation + u32::from(!needed.contains(class as usize))) % 3;
        }
        prop_assert_eq!(aged.members(&expression), model.members(&expression));
    }

    #[test]
    fn a_scan_for_some_supertypes_finds_all_whose_age_is_needed(model in heaps(), xml in expressions()) {
        let (expression, classes) = (parse(&xml, "set").unwrap().remove(0).expression, model.builder().classes);
        if let Some(names) = needs::supertypes_of_aged(&expression) {
            let mut missed = needs::ages(&expression, &classes);
            names.iter().for_each(|name| missed.difference_with(&classes.matching(name, true)));
            prop_assert!(missed.is_clear());
        }
    }

    #[test]
    fn garbage_that_is_not_needed_changes_nothing(model in heaps(), xml in expressions()) {
        let expression = parse(&xml, "set").unwrap().remove(0).expression;
        let needed = needs::garbage(&expression, &model.builder().classes);
        let garbage = model.scope(Scope::Unreachable);
        let mut seen = model.all();
        seen.retain(|&object| !garbage.contains(&object) || needed.contains(model.classes[object as usize] as usize));
        for _ in model.all() {
            seen.extend(model.all_edges().iter().filter(|edge| seen.contains(&edge.0)).map(|edge| edge.2).collect::<Set>());
        }
        let mut partial = model.clone();
        partial.edges.retain(|edge| seen.contains(&edge.0));
        prop_assert_eq!(&partial.members(&expression) & &seen, model.members(&expression));
    }

    #[test]
    fn every_path_is_real_and_a_strong_one_is_shortest(model in heaps()) {
        let heap = model.snapshot();
        let evaluator = Evaluator::new(&heap, true);
        let finder = PathFinder::new(&evaluator).unwrap();
        let mut within: Set = model.roots.iter().copied().collect();
        let mut distance = std::collections::BTreeMap::new();
        for steps in 0..model.classes.len() as u64 {
            within.iter().for_each(|&object| { distance.entry(object).or_insert(steps); });
            let strong = model.all_edges().into_iter().filter(|edge| ![WEAK, FINAL, PHANTOM].contains(&edge.1));
            within = strong.filter(|edge| within.contains(&edge.0)).map(|edge| edge.2).collect();
        }
        for object in &model.all() - &model.scope(Scope::Unreachable) {
            let path = finder.path_to(object);
            prop_assert!(model.roots.contains(&path.root.object));
            prop_assert_eq!(end_of(&model, &path), object);
            let is_plain = path.steps.iter().all(|step| step.repeats == 1 || step.contents.is_none());
            let length = |step: &Step| step.repeats * (u64::from(step.link.is_some()) + u64::from(step.contents.is_some()));
            if is_plain && model.scope(Scope::Strong).contains(&object) {
                prop_assert_eq!(distance[&object], path.steps.iter().map(length).sum::<u64>());
            }
        }
    }

    #[test]
    fn every_other_holder_is_real_and_none_is_missed(model in heaps()) {
        let Some(&member) = model.scope(Scope::Strong).last() else { return Ok(()) };
        let mut model = Model { leaf_mirror: model.leaf_mirror.filter(|&mirror| mirror != member), ..model };
        model.classes.iter_mut().filter(|class| **class == INTS).for_each(|class| *class = 0);
        model.classes[member as usize] = INTS;
        model.edges.retain(|edge| edge.0 != member);
        if !model.scope(Scope::Strong).contains(&member) {
            return Ok(());
        }
        let [group] = &crate::explanations::groups(&model.snapshot(), "<objects class='int[]'/>")[..] else { panic!("one member") };
        let paths: Vec<_> = [&group.path].into_iter().chain(&group.other_holders).collect();
        for path in &paths {
            prop_assert_eq!(end_of(&model, path), member);
            prop_assert!(path.steps.iter().all(|step| !matches!(step.link, Some(WEAK | FINAL | PHANTOM))));
        }
        // Every sort of reference that holds the member ends some path.
        let last = |path: &&FoldedPath| path.steps.last().map(|step| step.link.filter(|_| step.contents.is_none()).unwrap_or(SLOT));
        let shown: Vec<_> = paths.iter().filter_map(last).collect();
        let strong = model.scope(Scope::Strong);
        for (_, link, _) in model.edges.iter().filter(|edge| edge.2 == member && strong.contains(&edge.0)) {
            prop_assert!([WEAK, FINAL, PHANTOM].contains(link) || shown.contains(link) || group.holders_cut);
        }
    }

    #[test]
    fn ignoring_a_field_is_cutting_it(model in heaps()) {
        let xml = "<set name='s' max-objects='0'><objects class='*'/><ignore class='a.Base.Leaf' field='next'/></set>";
        let mut cut = model.clone();
        cut.edges.retain(|&(from, link, _)| (model.classes[from as usize], link) != (LEAF, NEXT));
        let (summary, counted) = (summarize(&model.snapshot(), xml), cut.scope(Scope::Strong).len() as u64);
        prop_assert_eq!(summary.limits[0].found, counted);
        prop_assert_eq!(summary.ignored[0].objects, model.scope(Scope::Strong).len() as u64 - counted);
    }

    #[test]
    fn a_damaged_file_gives_problems_or_sets(xml in expressions(), cuts in vec((any::<usize>(), "[<>/'\"=&; é\u{feff}a]{0,2}"), 1..4)) {
        let mut text: Vec<_> = xml.chars().collect();
        for (at, replacement) in cuts {
            let at = at % text.len();
            text.splice(at..=at, replacement.chars());
        }
        let text = String::from_iter(text);
        match parse(&text, "set") {
            Ok(sets) => prop_assert_eq!(sets.len(), 1),
            Err(problems) => prop_assert!(problems.iter().all(|problem| problem.span.0 <= text.len())),
        }
    }
}
