//! A streaming reader for XML reports. Of the named entities, it expands only XML's five predefined
//! ones.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use crate::report::{Input, parse_small_number};

/// The start tag of an element.
pub struct Element<'a>(&'a BytesStart<'a>);

impl Element<'_> {
    /// Returns the element's name without its namespace prefix.
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// Returns the value of the attribute `name`.
    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let [value] = self.attributes([name]);
        value
    }

    /// Returns the value of each of `names`, in one pass over the attributes. A value that refers
    /// to an unknown entity is returned unexpanded.
    pub fn attributes<const N: usize>(&self, names: [&str; N]) -> [Option<Cow<'_, str>>; N] {
        let mut values = [const { None }; N];
        for attribute in self.0.attributes().with_checks(false).flatten() {
            if let Some(index) = names.iter().position(|&name| name == attribute.key.into_inner()) {
                // A value with no `&` and no whitespace, such as a number, is already normalized.
                let is_plain = attribute.value.bytes().all(|byte| byte > b'&');
                values[index] = Some(if is_plain {
                    attribute.value
                } else {
                    attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value)
                });
            }
        }
        values
    }
}

/// Returns `value`, or an error that says that the attribute `name` is missing.
pub fn require_attribute<'a>(value: &'a Option<Cow<str>>, name: &str) -> Result<&'a str, String> {
    value.as_deref().ok_or_else(|| format!("missing attribute `{name}`"))
}

/// Parses the attribute `value` as a count of branches or instructions. An absent attribute is 0.
pub fn parse_count(value: &Option<Cow<str>>) -> Result<u32, String> {
    let Some(text) = value else { return Ok(0) };
    parse_small_number(text.trim_ascii()).ok_or_else(|| format!("`{text}` is not a count"))
}

/// An item that [`walk`] passes to its visitor.
pub enum XmlEvent<'a> {
    /// A start tag. An empty element yields `Open` and then `Close`.
    Open(Element<'a>),
    /// Character data. The text of one element may arrive in several parts.
    Text(&'a str),
    /// An end tag, with the element's name.
    Close(&'a str),
}

/// Returns the names of the elements that start in `head`, in document order.
fn read_element_names(head: &str) -> impl Iterator<Item = String> {
    let mut reader = quick_xml::Reader::from_str(head);
    std::iter::from_fn(move || {
        loop {
            match reader.read_event().ok()? {
                Event::Start(start) | Event::Empty(start) => {
                    return Some(Element(&start).name().into());
                }
                Event::Text(text) if !text.trim().is_empty() => return None,
                Event::Eof => return None,
                _ => {}
            }
        }
    })
}

/// Returns the name of the root element in `head`, the start of a file.
pub fn read_root_name(head: &str) -> Option<String> {
    read_element_names(head).next()
}

/// Returns true if the root element in `head` is `root_name` and its first child is one of
/// `child_names`. The root alone is ambiguous, since several formats use the same name.
pub fn starts_with_elements(head: &str, root_name: &str, child_names: &[&str]) -> bool {
    let mut names = read_element_names(head);
    names.next().is_some_and(|name| name == root_name)
        && names.next().is_some_and(|name| child_names.contains(&name.as_str()))
}

/// Reads `input` to its end and calls `visit` for each tag and text. Fails if the XML is malformed
/// or truncated, or if `visit` fails.
pub fn walk(
    input: Input,
    mut visit: impl FnMut(XmlEvent) -> Result<(), String>,
) -> Result<(), String> {
    let mut reader = quick_xml::Reader::from_reader(input);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut buffer = Vec::new();
    let mut depth = 0usize;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let event =
            event.map_err(|error| format!("at byte {}: {error}", reader.error_position()))?;
        match &event {
            Event::Start(start) => {
                depth += 1;
                visit(XmlEvent::Open(Element(start))).map_err(|error| {
                    let name = start.name().into_inner();
                    let offset = reader.buffer_position();
                    format!("in the `{name}` element before byte {offset}: {error}")
                })?;
            }
            Event::End(end) => {
                depth -= 1;
                visit(XmlEvent::Close(end.local_name().into_inner()))?;
            }
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err("unexpected end of XML: the file is truncated".into()),
            _ => visit_text(&event, &mut visit)?,
        }
    }
}

/// Calls `visit` with the text of `event` if it is character data or an entity reference.
#[inline]
fn visit_text(
    event: &Event,
    visit: &mut impl FnMut(XmlEvent) -> Result<(), String>,
) -> Result<(), String> {
    match event {
        Event::Text(text) => visit(XmlEvent::Text(text)),
        Event::CData(text) => visit(XmlEvent::Text(text)),
        Event::GeneralRef(name) => {
            let reference = format!("&{};", &**name);
            let text = quick_xml::escape::unescape(&reference);
            visit(XmlEvent::Text(text.as_deref().unwrap_or(&reference)))
        }
        _ => Ok(()),
    }
}
