//! The bytes of a file as UTF-8, and where on its line each one stood.

use std::io::{self, BufReader, Bytes, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// Files that were joined end to end have these bytes in the middle.
pub(super) const BYTE_ORDER_MARK: [u8; 3] = [0xef, 0xbb, 0xbf];

/// Yields every byte but those that indent a line. A failure to read ends it.
pub(super) struct Scanner<R> {
    bytes: Bytes<BufReader<DecodeReaderBytes<R, Vec<u8>>>>,
    put_back: Option<u8>,
    failure: Option<io::Error>,
    finished: bool,
    line: u64,
    indent: usize,
    /// How many bytes of this line have followed its indent.
    column: u64,
}

impl<R: Read> Scanner<R> {
    pub(super) fn new(source: R) -> Scanner<R> {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let bytes = BufReader::with_capacity(1 << 16, decoded).bytes();
        Scanner { bytes, put_back: None, failure: None, finished: false, line: 1, indent: 0, column: 0 }
    }

    /// Counts from 1.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// The number of blanks at the start of this line.
    pub(super) fn indent(&self) -> usize {
        self.indent
    }

    /// Whether the latest byte was the first after the indent.
    pub(super) fn began_line(&self) -> bool {
        self.column == 1
    }

    /// Has the latest byte come once more.
    pub(super) fn put_back(&mut self, byte: u8) {
        self.put_back = Some(byte);
    }

    /// The error that ended the reading, if one did.
    pub(super) fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    fn read_byte(&mut self) -> Option<u8> {
        if self.finished {
            return None;
        }
        match self.bytes.next() {
            Some(Ok(byte)) => return Some(byte),
            Some(Err(error)) => self.failure = Some(error),
            None => {}
        }
        self.finished = true;
        None
    }
}

impl<R: Read> Iterator for Scanner<R> {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        if let Some(byte) = self.put_back.take() {
            return Some(byte);
        }
        loop {
            let byte = self.read_byte()?;
            let in_indent = self.column == 0;
            match byte {
                b' ' | b'\t' if in_indent => self.indent += 1,
                byte if in_indent && BYTE_ORDER_MARK.contains(&byte) => {}
                b'\n' => {
                    self.line += 1;
                    self.indent = 0;
                    self.column = 0;
                    return Some(byte);
                }
                _ => {
                    self.column += 1;
                    return Some(byte);
                }
            }
        }
    }
}
