//! Response files joined with `cat`, which give the sum of their results.

use crate::samples::{CCM, GCM, MONTE_CARLO, OWN, XTS};
use crate::{ONE_PASS, vectors, vectors_in};

/// Each sample, and how many of its cases pass and are skipped.
const SAMPLES: [(&str, usize, usize); 5] = [
    (GCM, 2, 0),
    (CCM, 1, 0),
    (XTS, 1, 1),
    (MONTE_CARLO, 1, 0),
    (OWN, 1, 0),
];

#[test]
fn any_two_give_their_sum() {
    for (first, passed, skipped) in SAMPLES {
        for (second, more_passed, more_skipped) in SAMPLES {
            let (passed, skipped) = (passed + more_passed, skipped + more_skipped);
            let sum = format!("{passed} passed, 0 failed, {skipped} skipped");
            for first in [first, first.trim_end()] {
                for seam in ["", "\u{feff}"] {
                    vectors([first, seam, second].concat()).assert_ends(true, &sum);
                }
            }
        }
    }
}

#[test]
fn the_seam_is_found_among_comments_and_blank_lines() {
    let unversioned = XTS.replace("#  CAVS 11.0\n", "");
    for seam in ["# The end\n", "# The end", "\u{feff}\r\n\r\n"] {
        vectors([CCM, seam, XTS].concat()).assert_ends(true, "2 passed, 0 failed, 1 skipped");
    }
    for first in [CCM, CCM.trim_end()] {
        vectors([first, &unversioned].concat()).assert_ends(true, "2 passed, 0 failed, 1 skipped");
    }
}

#[test]
fn a_comment_that_cites_nist_starts_no_file() {
    for comment in ["# CAVS 14.0\n", "# From NIST's test data for CBC mode\n"] {
        vectors(OWN.replace("\n\n", &format!("\n{comment}"))).assert_ends(true, ONE_PASS);
    }
    for comment in [
        "# CAVS 14.0 wrote this\n",
        "# Like NIST's test data for CBC mode\n",
    ] {
        vectors(OWN.replace("AAD", &format!("{comment}AAD"))).assert_ends(true, ONE_PASS);
    }
}

#[test]
fn no_value_carries_over_and_lines_are_the_joined_files() {
    let keyless = CCM.replace("Key =", "# Key =");
    vectors([CCM, &keyless].concat()).assert_fails_with("sample:21: the case has no key");
    let run = vectors([CCM, &GCM.replace("57bddf", "57bdd0")].concat());
    run.assert_fails_with("sample:23: gcm-aes-generic: the tag differs");
    run.assert_ends(false, "2 passed, 1 failed, 0 skipped");
}

#[test]
fn a_part_that_cannot_run_is_reported_and_the_rest_runs() {
    let unsupported = MONTE_CARLO.replace("CBC", "OFB");
    for (parts, place) in [
        ([CCM, &unsupported], "joined:14"),
        ([&unsupported, CCM], "joined"),
    ] {
        let run = vectors_in(&[("joined", parts.concat())], ".");
        run.assert_ends(true, ONE_PASS);
        run.assert_says(&format!(
            "{place}: passed over: a CAVP file for an algorithm"
        ));
    }
    let header_alone = &GCM[..GCM.find('[').unwrap()];
    for cut in [header_alone, &GCM[..GCM.len() - 10]] {
        for parts in [[cut, CCM], [CCM, cut]] {
            vectors_in(&[("joined", parts.concat())], ".")
                .assert_ends(false, "1 passed, 1 failed, 0 skipped");
        }
    }
}
