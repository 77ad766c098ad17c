//! Compares today's JSON with the released JSON. Today's may always have more keys.

use std::collections::BTreeSet;

use serde_json::Value;

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

pub fn set_names(report: &Value) -> Vec<&str> {
    list(&report["sets"]).iter().map(|set| text(&set["name"])).collect()
}

/// Checks that `today` has every value of `released`, in the same place. A failure names the place after `place`.
pub fn assert_keeps_values(released: &Value, today: &Value, place: &str) {
    match (released, today) {
        (Value::Object(released), Value::Object(today)) => {
            for (key, value) in released {
                let place = format!("{place}.{key}");
                assert_keeps_values(
                    value,
                    today.get(key).unwrap_or_else(|| panic!("{place} is gone")),
                    &place,
                );
            }
        }
        (Value::Array(released), Value::Array(today)) => {
            assert_eq!(released.len(), today.len(), "the length of {place}");
            for (index, (released, today)) in released.iter().zip(today).enumerate() {
                assert_keeps_values(released, today, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(released, today, "{place}"),
    }
}

/// Checks that `today` has every key of `released` with the same type, whatever the values are.
pub fn assert_keeps_keys(released: &Value, today: &Value) {
    let today = typed_keys(today, "");
    let lost: Vec<_> = typed_keys(released, "").into_iter().filter(|key| !today.contains(key)).collect();
    assert!(lost.is_empty(), "these keys are gone, or have another type: {lost:#?}");
}

/// Lines such as `.sets[].name: string`, for `value` and all that is in it.
fn typed_keys(value: &Value, place: &str) -> BTreeSet<String> {
    let type_name = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        // A time in milliseconds may or may not have a fraction.
        Value::Number(number) if number.is_f64() || place.ends_with("_ms") => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "list",
        Value::Object(_) => "object",
    };
    let mut keys = BTreeSet::from([format!("{place}: {type_name}")]);
    for item in value.as_array().into_iter().flatten() {
        keys.extend(typed_keys(item, &format!("{place}[]")));
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        keys.extend(typed_keys(member, &format!("{place}.{key}")));
    }
    keys
}

/// The strings that `key` has at any depth, alone or in a list.
pub fn strings_of<'a>(value: &'a Value, key: &str) -> Vec<&'a str> {
    let mut strings = Vec::new();
    match value.get(key) {
        Some(Value::Array(items)) => strings.extend(items.iter().filter_map(Value::as_str)),
        Some(single) => strings.extend(single.as_str()),
        None => {}
    }
    let members = value.as_object().into_iter().flat_map(|object| object.values());
    for inner in members.chain(value.as_array().into_iter().flatten()) {
        strings.extend(strings_of(inner, key));
    }
    strings
}

/// Removes `key` at every depth.
pub fn remove_key(value: &mut Value, key: &str) {
    match value {
        Value::Object(object) => {
            object.remove(key);
            object.values_mut().for_each(|member| remove_key(member, key));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| remove_key(item, key)),
        _ => {}
    }
}
