//! `--snapshot`: how the parts look at the end of a run, as files.

use std::fs;
use std::path::Path;

use ferrule_machine::PartView;

/// Writes `parts.json`, and `ID.png` for each display that has pixels.
pub fn save(folder: &Path, views: &[PartView]) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("parts.json"), serde_json::to_string_pretty(views)? + "\n")?;
    for view in views.iter().filter(|view| !view.pixels.is_empty()) {
        fs::write(folder.join(format!("{}.png", view.id)), picture(&view.pixels)?)?;
    }
    Ok(())
}

/// White on black, in 8-bit grey.
fn picture(rows: &[String]) -> Result<Vec<u8>, png::EncodingError> {
    let greys = Vec::from_iter(rows.concat().bytes().map(|pixel| if pixel == b'#' { 255 } else { 0 }));
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, rows[0].len() as u32, rows.len() as u32).write_header()?;
    writer.write_image_data(&greys)?;
    writer.finish()?;
    Ok(file)
}
