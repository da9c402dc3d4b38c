//! Records as lines of JSON or CSV, without their line ends.

use serde::Serialize;
use serde_json::{Map, Value};

/// `record`, less the fields that are not known.
pub fn json_line(record: &impl Serialize) -> String {
    // Having no topic is a finding, and not something unknown.
    let known = fields(record).into_iter().filter(|(name, value)| !value.is_null() || name == "topic");
    Value::Object(known.collect()).to_string()
}

/// The names of the fields of `R`.
pub fn csv_header<R: Serialize + Default>() -> String {
    csv_line(fields(&R::default()).keys())
}

/// `record`, in which no cell is a formula.
pub fn csv_row(record: &impl Serialize) -> String {
    csv_line(fields(record).values().map(csv_cell))
}

fn fields(record: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(record) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("records are plain structs"),
    }
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
fn csv_cell(value: &Value) -> String {
    match value {
        Value::String(text)
            if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            csv_cell(&items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("; ").into())
        }
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn csv_line(cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).expect("writing to memory cannot fail");
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn csv_cells_are_never_formulas() {
        let record = serde_json::json!({"query": "=1+1", "recording": "a,\"b\"", "lattice": -2.5});
        assert_eq!(super::csv_row(&record), "'=1+1,\"a,\"\"b\"\"\",-2.5");
    }
}
