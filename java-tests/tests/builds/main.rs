//! The jar and the plugins as users get them: from dist/, in real runs of Java, Maven and Gradle.

mod api;
mod gradle;
mod growth;
mod manual;
mod maven;
mod modules;
mod odd_folder;
#[cfg(target_os = "linux")]
mod released;
mod sample;
mod spring;
