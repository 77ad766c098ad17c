//! Finds what a misspelt name was meant to be.

/// The candidate with the smallest edit distance from `name`, unless even that one is too different.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let tolerance = (name.len() / 3).max(2);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let edits = (candidate.len().abs_diff(name.len()) <= tolerance)
            .then(|| strsim::osa_distance(&name, &candidate))
            .filter(|&edits| edits <= tolerance);
        // A name that lacks only its package or suffix is as good a guess as a distant typo.
        let part = name.len() > 2 && candidate.split(['.', '$', '-']).any(|word| word == name);
        edits.or(part.then_some(tolerance))
    };
    candidates.into_iter().filter_map(|found| Some((distance(found)?, found))).min().map(|(_, found)| found)
}

/// Advice for an unknown `name`: the nearest of `valid`, or else all of them.
pub fn advice(name: &str, valid: &[&str]) -> String {
    match nearest(name, valid.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if valid.is_empty() => "none is allowed here".to_owned(),
        None => format!("expected one of: {}", valid.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn finds_typos_and_missing_packages_only() {
        let names = ["shop.Session", "shop.Cart", "java.lang.String"];
        assert_eq!(nearest("shop.Sesion", names), Some("shop.Session"));
        assert_eq!(nearest("String", names), Some("java.lang.String"));
        assert_eq!(nearest("org.other.Thing", names), None);
    }
}
