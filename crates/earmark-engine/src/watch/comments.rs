//! Keeps the comments in a TOML file when what they stand beside is edited. None is dropped: it may be about something else.

use std::collections::HashSet;
use std::mem::take;

use toml_edit::{Array, DocumentMut, RawString, Table, Value};

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// Puts the comments above `removed` back where it stood in `document`.
pub(super) fn keep_those_above(removed: &Table, document: &mut DocumentMut) {
    let Some(comments) = Some(text(removed.decor().prefix())).filter(|it| it.contains('#')) else { return };
    let tables = document
        .iter_mut()
        .filter_map(|(_, item)| item.as_array_of_tables_mut())
        .flat_map(|it| it.iter_mut());
    match tables.filter(|table| table.position() > removed.position()).min_by_key(|table| table.position()) {
        Some(next) => {
            let prefix = [comments, text(next.decor().prefix())].concat();
            next.decor_mut().set_prefix(prefix);
        }
        None => document.set_trailing([comments, text(Some(document.trailing()))].concat()),
    }
}

/// If there are comments among the texts of `old`, lays `new` out with them: first the texts that stay, then the rest.
pub(super) fn keep_those_among(old: &Array, new: &mut Array) {
    let gaps = old.iter().flat_map(|item| [item.decor().prefix(), item.decor().suffix()]);
    if !gaps.chain([Some(old.trailing())]).any(|gap| text(gap).contains('#')) {
        return;
    }
    let wanted = take(new);
    let [had, has] = [old, &wanted].map(|array| array.iter().map(Value::as_str).collect::<HashSet<_>>());
    let mut gap = String::new();
    for item in old {
        gap.push_str(text(item.decor().prefix()));
        if has.contains(&item.as_str()) {
            new.push_formatted(item.clone().decorated(take(&mut gap), ""));
        }
        gap.push_str(text(item.decor().suffix()));
    }
    gap.push_str(text(Some(old.trailing())));
    for item in wanted.iter().filter(|item| !had.contains(&item.as_str())) {
        new.push_formatted(item.clone().decorated(format!("{}\n    ", take(&mut gap).trim_end()), ""));
    }
    new.set_trailing_comma(true);
    new.set_trailing(format!("{}\n", gap.trim_end()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_outlast_the_items_beside_them() {
        let old: Value = "[\n    'a', # one\n    'b', # two\n    'c' # three\n]".parse().unwrap();
        let mut new = Array::from_iter(["d", "a", "c"]);
        keep_those_among(old.as_array().unwrap(), &mut new);
        assert_eq!(new.to_string(), "[\n    'a', # one\n     # two\n    'c', # three\n    \"d\",\n]");
    }
}
