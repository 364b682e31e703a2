//! Comments and settings that silence checks, and the check of a file's size.

use ferrule_analysis::CheckSettings;

use super::{check, check_all, diagnostics};
use crate::fixture::Fixture;

#[test]
fn a_comment_silences_the_checks_that_it_names() {
    check(
        "
        a  # ferrule: ignore
        b  # ferrule: ignore[bad-pin, undefined-name] the other file sets it
        c  # why  #ferrule:ignore[undefined-name]
        d  # ferrule: ignore[bad-pin]  # error: `d` is not defined
        # ferrule: ignore[undefined-name]
        # Another comment.
        e
        f  # error: `f` is not defined
        print('# ferrule: ignore', g)  # error: `g` is not defined
        ",
    );
    check("a\n# ferrule: ignore-file[undefined-name]\nb\nimport typing  # warning: typing");
}

#[test]
fn noqa_is_read_as_flake8_does() {
    check_all(
        "
        a  # noqa
        b  # NOQA: E501,F821
        c  # noqa: undefined-name
        import gc  # noqa: F401
        d  # noqa: E501  # error: `d` is not defined
        e  # noqable  # error: `e` is not defined
        ",
    );
}

#[test]
fn what_the_compiler_refuses_cannot_be_silenced() {
    check("break  # noqa  # error: not inside a loop");
    check("pass  # ferrule: ignore[compile]  # warning: cannot be ignored");
}

#[test]
fn a_faulty_comment_is_reported() {
    check(
        "
        pass  # ferrule: ignore[bad-pni]  # warning: did you mean `bad-pin`?
        pass  # ferrule: ignore[é]  # warning: the checks are
        pass  # ferrule: disable  # warning: not a comment that
        pass  # ferrule: ignore bad-pin  # warning: not a comment that
        pass  # ferrule is the checker
        ",
    );
}

#[test]
fn settings_take_effect_at_once() {
    let mut fixture = Fixture::new("import ssd1306.fonts, time\nlost, ssd1306, time.strftime");
    let codes = |fixture: &Fixture| Vec::from_iter(diagnostics(fixture).iter().map(|it| it.code));
    assert_eq!(codes(&fixture), ["unresolved-import", "undefined-name", "unknown-attribute"]);
    let settings =
        CheckSettings { ignored: vec!["undefined-name"], installed: vec!["ssd1306".into(), "time".into()] };
    fixture.analysis.configure_checks(fixture.module, &settings);
    assert_eq!(codes(&fixture), [""; 0]);
}

#[test]
fn a_file_can_be_too_large_for_one_board_and_not_another() {
    let lines = |count| "print(len('abc'), [1, 2])\n".repeat(count);
    check(&lines(1000));
    check(&format!("pass  # info: upload it as .mpy\n{}", lines(1400)));
    check(&format!("#- board: pico2\n{}", lines(1400)));
    check(&format!("#- board: esp8266\nFONT = b'{}'  # info: heap has 37 KiB", "x".repeat(40_000)));
}
