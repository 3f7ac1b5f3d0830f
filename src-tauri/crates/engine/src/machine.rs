//! What this computer can run.

use reins_models::ModelError;
use sysinfo::System;

pub const USES_GPU: bool =
    cfg!(any(all(target_os = "macos", target_arch = "aarch64"), feature = "cuda", feature = "vulkan"));

pub const UNFIT_PROCESSOR: &str = "This processor lacks instructions that the built-in model needs (AVX2, FMA, F16C \
    and BMI2). Choose another back end, such as Ollama.";

/// Rounded up, because a system reports a little less than is installed. 0 if it will not say.
pub fn memory_gb() -> u64 {
    let Ok(mut system) = System::new() else { return 0 };
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory).div_ceil(1 << 30)
}

/// One for each physical core that we may use: llama.cpp's threads wait for the slowest, so more are slower.
pub fn threads() -> u32 {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    System::physical_core_count().unwrap_or(allowed).min(allowed).clamp(1, 16) as u32
}

/// Checks for the instructions that llama.cpp is compiled with, unless the build turned them off.
pub fn check_processor() -> Result<(), ModelError> {
    #[cfg(target_arch = "x86_64")]
    if option_env!("GGML_AVX2") != Some("OFF")
        && !(is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("bmi2"))
    {
        return Err(crate::rejected(UNFIT_PROCESSOR));
    }
    Ok(())
}
