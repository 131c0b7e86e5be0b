//! Bots for either side, in the shell's language.

/// It takes the last of its options, and so the angel flies straight out.
pub const GOOD: &str = r#"while read -r line; do
    options=${line#*\"options\":}; options=${options%%]]*}
    echo "[${options##*[}]"
done
"#;

/// It takes the first and the last of its options in turn, and so the angel gets nowhere.
pub const WAVERING: &str = r#"while read -r line; do
    options=${line#*\"options\":[}; options=${options%%]]*}
    if [ "$back" ]; then back=; echo "[${options##*[}]"; else back=yes; echo "${options%%]*}]"; fi
done
"#;
