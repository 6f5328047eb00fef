//! JSON, with comments and trailing commas, into the tree.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{Data, Entry, MAX_DEPTH, Mistake, Mistakes, Node, Read, Span, too_deep};

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The value in `text`, or `None` if it holds only comments and space.
pub fn parse(text: &str) -> Read<Option<Node<'_>>> {
    let mut builder = Builder { scanner: Scanner::new(text, &STRICT), entries: Vec::with_capacity(24) };
    let Some(first) = builder.next()? else { return Ok(None) };
    let root = builder.value(Some(first), 0)?;
    match builder.next()? {
        None => Ok(Some(root)),
        Some(_) => Err(Mistake::at(builder.span(), "more follows the end of the JSON value")
            .help("a .json file holds one value; a log (.jsonl) holds one on each line, with no comma after it")
            .into()),
    }
}

struct Builder<'t> {
    scanner: Scanner<'t>,
    /// The entries of all the maps that are open.
    entries: Vec<Entry<'t>>,
}

impl<'t> Builder<'t> {
    #[inline(always)]
    fn next(&mut self) -> Read<Option<Token<'t>>> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(error) => {
                    let span = Span::new(error.range().start, error.range().end);
                    return Err(Mistake::at(span, format!("invalid JSON: {}", error.kind()).to_lowercase()).into());
                }
            }
        }
    }

    fn span(&self) -> Span {
        Span::new(self.scanner.token_start(), self.scanner.token_end())
    }

    #[cold]
    fn expected(&self, what: &str, found: Option<&Token>) -> Mistakes {
        let ended = if found.is_none() { ", but the text ends" } else { "" };
        Mistake::at(self.span(), format!("invalid JSON: expected {what}{ended}")).into()
    }

    #[inline(always)]
    fn value(&mut self, first: Option<Token<'t>>, depth: usize) -> Read<Node<'t>> {
        let start = self.scanner.token_start();
        let data = match first {
            Some(Token::String(text)) => Data::Quoted(text),
            Some(Token::Number(text)) => Data::Bare(text.into()),
            Some(Token::Boolean(flag)) => Data::Bare(if flag { "true" } else { "false" }.into()),
            Some(Token::Null) => Data::Null,
            Some(Token::OpenBrace | Token::OpenBracket) if depth == MAX_DEPTH => return Err(too_deep(self.span())),
            Some(Token::OpenBrace) => self.map(depth + 1)?,
            Some(Token::OpenBracket) => self.list(depth + 1)?,
            other => {
                return Err(self.expected("text in double quotes, a number, true, false, null, [ or {", other.as_ref()));
            }
        };
        Ok(Node { data, span: Span::new(start, self.scanner.token_end()) })
    }

    fn list(&mut self, depth: usize) -> Read<Data<'t>> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Some(Token::CloseBracket) => break,
                first => items.push(self.value(first, depth)?),
            }
            match self.next()? {
                Some(Token::Comma) => {}
                Some(Token::CloseBracket) => break,
                other => return Err(self.expected("`,` or `]`", other.as_ref())),
            }
        }
        Ok(Data::List(items.into()))
    }

    fn map(&mut self, depth: usize) -> Read<Data<'t>> {
        let outer = self.entries.len();
        loop {
            let (key, key_span) = match self.next()? {
                Some(Token::String(key)) => (key, self.span()),
                Some(Token::CloseBrace) => break,
                other => return Err(self.expected("a key in double quotes", other.as_ref())),
            };
            match self.next()? {
                Some(Token::Colon) => {}
                other => return Err(self.expected("`:`", other.as_ref())),
            }
            let first = self.next()?;
            let value = self.value(first, depth)?;
            self.entries.push(Entry { key, key_span, value });
            match self.next()? {
                Some(Token::Comma) => {}
                Some(Token::CloseBrace) => break,
                other => return Err(self.expected("`,` or `}`", other.as_ref())),
            }
        }
        Ok(Data::Map(self.entries.drain(outer..).collect()))
    }
}
