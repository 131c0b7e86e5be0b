//! Reads files of certificates as people really save them.

use std::io::{Cursor, Read};

use angel_bots::solver::Certificate;
use anyhow::{Context, Result, anyhow, ensure};

use crate::records::Input;

/// How much of a file is looked at to tell certificates from records.
const SAMPLE_BYTES: u64 = 4096;
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Whether the input begins like a certificate. What is read to find out is put back.
pub(crate) fn is_certificate(input: &mut Input) -> Result<bool> {
    let mut sample = Vec::new();
    let mut rest = std::mem::replace(&mut input.bytes, Box::new(std::io::empty()));
    rest.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample).with_context(|| format!("cannot read {}", input.name))?;
    // Without its zeros and spaces, the key looks the same in any encoding and layout.
    let bare: String = sample.iter().filter(|byte| byte.is_ascii_graphic()).map(|&byte| char::from(byte)).collect();
    input.bytes = Box::new(Cursor::new(sample).chain(rest));
    Ok(bare.contains("\"certificate\":"))
}

/// The certificates of a file, one after another. None can be read after a broken one.
pub(crate) fn read(input: Input) -> Result<Vec<Result<Certificate>>> {
    let mut bytes = Vec::new();
    input.bytes.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "a file of certificates may be up to 1 GiB");
    let text = decode(bytes).context("the text is neither UTF-8 nor UTF-16; save the file as UTF-8")?;
    // DOS programs end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end().trim_end_matches('\u{1a}');
    let certificates = serde_json::Deserializer::from_str(text).into_iter();
    Ok(certificates.map(|certificate| certificate.map_err(explain)).collect())
}

fn decode(bytes: Vec<u8>) -> Option<String> {
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes).ok(),
    };
    let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
    char::decode_utf16(units).map(Result::ok).collect()
}

fn explain(error: serde_json::Error) -> anyhow::Error {
    if error.is_eof() {
        anyhow!("the file is truncated: it ends in the middle of a certificate")
    } else {
        anyhow!("this is not a certificate that can be read: {:.400}", error.to_string())
    }
}
