//! YAML, with anchors and merge keys, into the tree.

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, StructureStyle};
use hashbrown::{HashMap, HashSet};

use super::{Data, Entry, MAX_DEPTH, MAX_FILE_BYTES, Mistake, Mistakes, Node, Parsed, Read, Span, slips, too_deep};

pub fn parse(text: &str) -> Read<Parsed<'_>> {
    let events = Parser::new_from_str(text);
    let mut builder = Builder { text, events, anchors: HashMap::new(), aliased: 0, deepest: 0 };
    let mut documents = Vec::new();
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => break,
            (event, span) if event.is_node() => {
                documents.extend(Some(builder.node(event, span, 0)?).filter(|node| !matches!(node.data, Data::Null)));
            }
            _ => {}
        }
    }
    let shared = builder.anchors.values().filter(|anchor| anchor.used).map(|anchor| anchor.node.span).collect();
    Ok(Parsed { documents, shared })
}

struct Builder<'t> {
    text: &'t str,
    events: Parser<'t, StrInput<'t>>,
    anchors: HashMap<usize, Anchored<'t>>,
    /// The bytes that expanding the aliases so far would add.
    aliased: usize,
    /// The deepest level reached inside the node being built, through aliases too.
    deepest: usize,
}

struct Anchored<'t> {
    node: Node<'t>,
    bytes: usize,
    levels: usize,
    used: bool,
}

impl<'t> Builder<'t> {
    fn next(&mut self) -> Read<(Event<'t>, Span)> {
        match self.events.next() {
            Some(Ok((event, span))) => {
                Ok((event, span.byte_range().map_or_else(Span::default, |r| Span::new(r.start, r.end))))
            }
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Ok((Event::stream_end(), Span::default())),
        }
    }

    fn node(&mut self, event: Event<'t>, reported: Span, depth: usize) -> Read<Node<'t>> {
        let mut span = self.true_span(&event, reported);
        let (anchor, aliased_before) = (event.anchor_id(), self.aliased);
        let deepest_outside = std::mem::replace(&mut self.deepest, depth);
        if event.tag().is_some_and(|tag| !tag.is_yaml_core_schema()) {
            return Err(Mistake::at(span, "a YAML tag (`!`) has no meaning here")
                .help("to exclude values write `{not: …}`; text that starts with `!` needs quotes")
                .into());
        }
        let is_text = event.tag().is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
        let data = match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if !is_text => match &*value {
                "" | "~" | "null" | "Null" | "NULL" => Data::Null,
                _ if self
                    .text
                    .as_bytes()
                    .get(span.range())
                    .is_some_and(|typed| typed.iter().any(|byte| matches!(byte, b'\n' | b'\r'))) =>
                {
                    Data::Joined(value)
                }
                _ => Data::Bare(value),
            },
            Event::Scalar { value, .. } => Data::Quoted(value),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span, depth)?,
            _ if depth == MAX_DEPTH => return Err(too_deep(span)),
            Event::SequenceStart { style, .. } => Data::List(self.children(style, &mut span, depth + 1)?.into()),
            Event::MappingStart { style, .. } => {
                let children = self.children(style, &mut span, depth + 1)?;
                let is_lone =
                    |[key, value]: &&[Node; 2]| matches!((&key.data, &value.data), (Data::Bare(_), Data::Null));
                let mut empty = children.as_chunks().0.iter().filter(is_lone).filter(|_| style == StructureStyle::Flow);
                match empty.find_map(|[key, _]| slips::key_without_colon(self.text, key.span)) {
                    Some(mistake) => return Err(mistake.into()),
                    None => map(children)?,
                }
            }
            _ => return Err(Mistake::at(span, "invalid YAML: expected a value").into()),
        };
        let node = Node { data, span };
        if let Some(anchor) = anchor {
            let bytes = span.range().len() + self.aliased - aliased_before;
            self.anchors
                .insert(anchor, Anchored { node: node.clone(), bytes, levels: self.deepest - depth, used: false });
        }
        self.deepest = self.deepest.max(deepest_outside);
        Ok(node)
    }

    /// An edit needs two places that the parser reports otherwise.
    fn true_span(&self, event: &Event, span: Span) -> Span {
        let Some((before, rest)) = self.text.split_at_checked(span.start as usize) else { return span };
        match event {
            // A value that is left out stands after its colon.
            Event::Scalar { .. } if span.start == span.end && rest.starts_with(':') => {
                Span::new(before.len() + 1, before.len() + 1)
            }
            // A list starts at its first dash, even if that is not indented under its key.
            Event::SequenceStart { style: StructureStyle::Block, .. } if !rest.starts_with('-') => {
                let lead = before.rsplit(['\n', '\r']).next().unwrap_or_default().trim_start();
                Span { start: span.start - lead.len() as u32, ..span }
            }
            _ => span,
        }
    }

    /// Reads to the end of a list or map, and stretches `span` over it.
    fn children(&mut self, style: StructureStyle, span: &mut Span, depth: usize) -> Read<Vec<Node<'t>>> {
        self.deepest = depth;
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, end) => {
                    // A block's end is reported at whatever comes next, past comments and blank lines.
                    let last = children.last().map_or(span.end, |child: &Node| child.span.end);
                    span.end = if style == StructureStyle::Flow { end.end } else { last };
                    return Ok(children);
                }
                (event, span) => children.push(self.node(event, span, depth)?),
            }
        }
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Read<Data<'t>> {
        let anchored = self
            .anchors
            .get_mut(&anchor)
            .ok_or_else(|| Mistake::at(span, "an alias cannot stand inside its own anchor"))?;
        anchored.used = true;
        self.aliased += anchored.bytes;
        self.deepest = depth + anchored.levels;
        if self.text.len() + self.aliased > MAX_FILE_BYTES {
            return Err(Mistake::at(span, "with its aliases expanded, the file is over the limit of 64 MiB").into());
        }
        if self.deepest > MAX_DEPTH {
            return Err(too_deep(span));
        }
        Ok(anchored.node.data.clone())
    }

    fn syntax_error(&self, error: &ScanError) -> Mistakes {
        let at = self.text.floor_char_boundary(error.marker().byte_offset().unwrap_or_default());
        let span = Span::new(at, at);
        if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
            return too_deep(span);
        }
        // The parser trips over this only some lines later.
        if let Some(colon) = self.text[..self.text.ceil_char_boundary(at + 200)].rfind(":\u{a0}") {
            let mistake =
                Mistake::at(Span::new(colon + 1, colon + 3), "invalid YAML: a no-break space follows the colon");
            return mistake.help("type an ordinary space").into();
        }
        let mistake = Mistake::at(span, format!("invalid YAML: {}", error.info()));
        if self.text[at..].starts_with('*') {
            return mistake.help("a pattern that starts with `*` needs quotes, as in \"*.example.com\"").into();
        }
        let indent = if self.text.contains(['\n', '\r']) { "the indent here and above, and " } else { "" };
        let help = format!("check {indent}that each `[`, `{{` and quote before it is closed");
        mistake.help(slips::guess(self.text, at).map_or(help.clone(), |guess| format!("{guess}; else {help}"))).into()
    }
}

/// Pairs keys with values. A key written here replaces a merged one whole, and an earlier merge wins over a later.
fn map(children: Vec<Node<'_>>) -> Read<Data<'_>> {
    let (mut entries, mut merged) = (Vec::with_capacity(children.len() / 2), None);
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        match key.data {
            Data::Bare(text) if text == "<<" && merged.is_some() => {
                return Err(Mistake::at(key.span, "`<<` is written twice")
                    .help("merge several maps as `<<: [*a, *b]`")
                    .into());
            }
            Data::Bare(text) if text == "<<" => merged = Some(value),
            Data::Bare(text) | Data::Quoted(text) | Data::Joined(text) => {
                entries.push(Entry { key: text, key_span: key.span, value })
            }
            _ => return Err(Mistake::at(key.span, "a key must be text").help("put it in quotes").into()),
        }
    }
    let sources = match &merged {
        Some(Node { data: Data::List(maps), .. }) => maps,
        merged => merged.as_slice(),
    };
    let mut present: HashSet<_> = entries.iter().filter(|_| merged.is_some()).map(|entry| entry.key.clone()).collect();
    for source in sources {
        let Data::Map(more) = &source.data else {
            return Err(Mistake::at(source.span, "`<<` merges a map or a list of maps").into());
        };
        entries.extend(more.iter().filter(|entry| !present.contains(&entry.key)).cloned());
        present.extend(more.iter().map(|entry| entry.key.clone()));
    }
    Ok(Data::Map(entries.into()))
}
