//! Comparing schema versions.

/// Whether `version` is `minimum` or newer. Versions of different kinds meet no minimum.
pub(crate) fn meets(version: &str, minimum: &str) -> bool {
    match (numeric(version), numeric(minimum)) {
        (Some(version), Some(minimum)) => version >= minimum,
        (None, None) => {
            starts_with_digit(version) == starts_with_digit(minimum) && version.to_lowercase() >= minimum.to_lowercase()
        }
        _ => false,
    }
}

/// Sorts versions so that those which meet a minimum follow it, up to the first of another kind.
pub(crate) fn order(version: &str) -> impl Ord + use<> {
    numeric(version).ok_or_else(|| (starts_with_digit(version), version.to_lowercase()))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The major and minor number of `v1`, `1.10` or `1.10.3-beta`.
#[inline]
pub(crate) fn numeric(version: &str) -> Option<(u32, u32)> {
    let (major, rest) = leading_number(match version.as_bytes() {
        [b'v' | b'V', rest @ ..] | rest => rest,
    })?;
    if rest.is_empty() {
        return Some((major, 0));
    }
    let (minor, rest) = leading_number(rest.strip_prefix(b".")?)?;
    matches!(rest.first(), None | Some(b'.' | b'-' | b'+')).then_some((major, minor))
}

#[inline]
fn leading_number(mut text: &[u8]) -> Option<(u32, &[u8])> {
    let (mut number, length) = (0u32, text.len());
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        (number, text) = (number.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')), rest);
    }
    (1..=9).contains(&(length - text.len())).then_some((number, text))
}

#[cfg(test)]
mod tests {
    use super::meets;

    #[test]
    fn versions_compare_within_their_kind_only() {
        for (version, minimum) in
            [("1.10", "1.9"), ("V2", "1.99"), ("1.9-beta", "1.9.5"), ("2025-06-18", "2025-03-26"), ("Beta", "alpha")]
        {
            assert!(meets(version, minimum), "{version} meets {minimum}");
        }
        for (version, minimum) in
            [("1.9", "1.10"), ("banana", "1.0"), ("2025-06-18", "1"), ("draft", "2025-06-18"), ("1234567890", "1")]
        {
            assert!(!meets(version, minimum), "{version} does not meet {minimum}");
        }
    }
}
