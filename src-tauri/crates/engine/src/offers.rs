//! The short list of models, and which of them suits a machine.

use serde::Serialize;

use crate::library::Library;
use crate::machine;

#[derive(Debug, Clone, PartialEq, Serialize, specta::Type)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub model: String,
    pub label: String,
    /// Empty for a model that is not on the short list.
    pub licence: String,
    pub download_mb: u32,
    /// The memory that the computer should have.
    pub memory_gb: u32,
    pub downloaded: bool,
    pub recommended: bool,
}

struct Listed {
    model: &'static str,
    label: &'static str,
    download_mb: u32,
    memory_gb: u32,
}

const LICENCE: &str = "Apache-2.0";
const SMALL: Listed = Listed {
    model: "unsloth/Qwen3.5-2B-GGUF/Qwen3.5-2B-Q4_K_M.gguf",
    label: "Qwen3.5 2B",
    download_mb: 1281,
    memory_gb: 4,
};
const MEDIUM: Listed = Listed {
    model: "unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf",
    label: "Qwen3.5 4B",
    download_mb: 2741,
    memory_gb: 8,
};
const LARGE: Listed = Listed {
    model: "unsloth/Qwen3.5-9B-GGUF/Qwen3.5-9B-Q4_K_M.gguf",
    label: "Qwen3.5 9B",
    download_mb: 5681,
    memory_gb: 16,
};
const LARGEST: Listed = Listed {
    model: "unsloth/Qwen3.6-35B-A3B-GGUF/Qwen3.6-35B-A3B-UD-Q4_K_M.gguf",
    label: "Qwen3.6 35B-A3B",
    download_mb: 22_135,
    memory_gb: 32,
};
const LIST: [Listed; 4] = [SMALL, MEDIUM, LARGE, LARGEST];

/// Without a GPU, the large model is too slow to be a good first experience, and the largest is too long a download.
fn best_fit(memory_gb: u64, gpu: bool) -> &'static str {
    // Integrated graphics can hide a gigabyte.
    let fits = |listed: &Listed| memory_gb + 1 >= u64::from(listed.memory_gb);
    match (gpu && fits(&LARGE), fits(&MEDIUM)) {
        (true, _) => LARGE.model,
        (false, true) => MEDIUM.model,
        (false, false) => SMALL.model,
    }
}

/// The listed model that was downloaded first, so that trying another one does not change the default.
pub fn default_model(library: &Library) -> &'static str {
    let arrival = |model| library.find(model).ok()??.metadata().ok()?.modified().ok();
    let first = LIST.iter().filter_map(|listed| Some((arrival(listed.model)?, listed.model))).min();
    first.map_or_else(|| best_fit(machine::memory_gb(), machine::USES_GPU), |(_, model)| model)
}

pub fn offers(library: &Library) -> Vec<Offer> {
    let recommended = default_model(library);
    let listed = LIST.iter().map(|listed| Offer {
        model: listed.model.to_owned(),
        label: listed.label.to_owned(),
        licence: LICENCE.to_owned(),
        download_mb: listed.download_mb,
        memory_gb: listed.memory_gb,
        downloaded: matches!(library.find(listed.model), Ok(Some(_))),
        recommended: listed.model == recommended,
    });
    let others = library.downloaded().into_iter().filter(|(model, _)| LIST.iter().all(|listed| listed.model != model));
    let others = others.map(|(model, bytes)| Offer {
        label: model.rsplit('/').next().unwrap_or(&model).trim_end_matches(".gguf").to_owned(),
        model,
        licence: String::new(),
        download_mb: bytes.div_ceil(1_000_000) as u32,
        // The weights, and room for the cache and the system.
        memory_gb: bytes.div_ceil(1 << 30) as u32 + 3,
        downloaded: true,
        recommended: false,
    });
    listed.chain(others).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_follows_memory_and_gpu() {
        assert_eq!(best_fit(4, true), SMALL.model);
        assert_eq!(best_fit(7, false), MEDIUM.model);
        assert_eq!(best_fit(8, true), MEDIUM.model);
        assert_eq!(best_fit(64, false), MEDIUM.model);
        assert_eq!(best_fit(16, true), LARGE.model);
    }
}
