//! JSON values that know their line.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::record::Record;
use super::{MAX_CASES, Malformed};

/// NIST's files nest seven deep.
const MAX_DEPTH: usize = 32;

pub struct Document<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document<'a>,
    raw: &'a RawValue,
}

/// A JSON object's members.
pub struct Object<'a> {
    pub line: usize,
    members: BTreeMap<String, Node<'a>>,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
        }
    }

    pub fn root(&self) -> Result<Node<'_>, Malformed> {
        self.check_limits()?;
        let raw = serde_json::from_str(self.text).map_err(|error| match error.is_eof() {
            true => Malformed::at(error.line(), "the JSON ends early; is the file cut short?"),
            false => Malformed::at(error.line(), format!("invalid JSON: {error}")),
        })?;
        Ok(Node {
            document: self,
            raw,
        })
    }

    fn line_of(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    fn check_limits(&self) -> Result<(), Malformed> {
        let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
        let mut objects = 0;
        for (offset, byte) in self.text.bytes().enumerate() {
            match byte {
                b'"' if !escaped => in_string = !in_string,
                b'[' | b'{' if !in_string => depth += 1,
                b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
                _ => {}
            }
            escaped = byte == b'\\' && !escaped;
            objects += usize::from(byte == b'{' && !in_string);
            if objects > MAX_CASES {
                let cause = format!("the JSON has more than the limit of {MAX_CASES} objects");
                return Err(Malformed::at(self.line_of(offset), cause));
            }
            if depth > MAX_DEPTH {
                let cause = format!("the JSON nests deeper than the limit of {MAX_DEPTH}");
                return Err(Malformed::at(self.line_of(offset), cause));
            }
        }
        Ok(())
    }
}

impl<'a> Node<'a> {
    fn line(self) -> usize {
        self.document
            .line_of(self.raw.get().as_ptr().addr() - self.document.text.as_ptr().addr())
    }

    pub fn is_array(self) -> bool {
        self.raw.get().starts_with('[')
    }

    pub fn object(self) -> Result<Object<'a>, Malformed> {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(self.raw.get())
            .map_err(|_| Malformed::at(self.line(), "expected an object"))?;
        let members = members
            .into_iter()
            .map(|(name, raw)| (name, Self { raw, ..self }))
            .collect();
        Ok(Object {
            line: self.line(),
            members,
        })
    }

    /// The elements of an array of objects.
    pub fn objects(self) -> Result<Vec<Object<'a>>, Malformed> {
        let elements: Vec<&RawValue> = serde_json::from_str(self.raw.get())
            .map_err(|_| Malformed::at(self.line(), "expected an array"))?;
        elements
            .into_iter()
            .map(|raw| Self { raw, ..self }.object())
            .collect()
    }
}

impl<'a> Object<'a> {
    pub fn find(&self, name: &str) -> Option<Node<'a>> {
        self.members.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Result<Node<'a>, Malformed> {
        self.find(name)
            .ok_or_else(|| Malformed::at(self.line, format!("the object has no `{name}`")))
    }

    /// `base`, moved to this object's line, with this object's strings, numbers and booleans added.
    pub fn over(&self, base: &Record) -> Result<Record, Malformed> {
        let mut record = base.clone();
        record.line = self.line;
        for (name, node) in &self.members {
            let raw = node.raw.get();
            if !raw.starts_with(['[', '{', 'n']) {
                let string = serde_json::from_str::<String>(raw);
                record.set(node.line(), name, string.as_deref().unwrap_or(raw))?;
            }
        }
        Ok(record)
    }
}
