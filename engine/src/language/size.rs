//! Sizes as people write them.

/// Reads `512`, `64K`, `1.5M` or `2GB`. The units are powers of 1024.
pub fn parse_size(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_uppercase();
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let unit: u128 = match unit.trim_start() {
        "" | "B" => 1,
        "K" | "KB" | "KIB" => 1 << 10,
        "M" | "MB" | "MIB" => 1 << 20,
        "G" | "GB" | "GIB" => 1 << 30,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    // A fraction of a byte is more likely `1.000` for a thousand.
    if whole.is_empty() || (unit == 1 && number != whole) {
        return None;
    }
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let scale = 10_u128.checked_pow(fraction.len().try_into().ok()?)?;
    (digits.checked_mul(unit)? / scale).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn reads_sizes_and_refuses_the_rest() {
        for (text, bytes) in [("0", 0), ("1k", 1024), (" 1.5 M ", 3 << 19), ("2GB", 2 << 30)] {
            assert_eq!(parse_size(text), Some(bytes), "{text}");
        }
        for text in ["", "M", "-1", "1.000", "1,000", "1.2.3M", "1X", "99999999999999999999G"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
    }
}
