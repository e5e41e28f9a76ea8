//! Korean particles and endings, cut from a word by rule, with no dictionary.

/// Particles stack, as in 학생+들+에게+는, but never deeper than this.
const MOST_ENDINGS: usize = 4;
/// The bytes of a Korean syllable.
const SYLLABLE: usize = '가'.len_utf8();
/// The number of the final consonant ㄹ, which takes 로 as a vowel does.
const RIEUL: u32 = 8;

/// Calls `each` with the stem of `word`, which is all Korean syllables, and then with each of its endings.
///
/// Cutting goes on until nothing is left to cut, so a noun that only looks inflected (고양이) still has one stem
/// with and without a particle.
pub(crate) fn for_each_part<'w>(word: &'w str, each: &mut impl FnMut(&'w str)) {
    cut(word, MOST_ENDINGS, each);
}

fn cut<'w>(word: &'w str, endings: usize, each: &mut impl FnMut(&'w str)) {
    let longest_first = (1..=4).rev().filter(|syllables| endings > 0 && syllables * SYLLABLE < word.len());
    let mut cuts = longest_first.map(|syllables| word.split_at(word.len() - syllables * SYLLABLE));
    match cuts.find(|(stem, ending)| takes(stem, ending)) {
        Some((stem, ending)) => {
            cut(stem, endings - 1, each);
            each(ending);
        }
        None => each(word),
    }
}

/// Whether `ending` can follow `stem`. Most particles have one form after a consonant and another after a vowel,
/// which tells 책상+과 from 소아과.
fn takes(stem: &str, ending: &str) -> bool {
    let final_consonant = stem.chars().next_back().map_or(0, |last| (u32::from(last) - u32::from('가')) % 28);
    let is_closed = final_consonant != 0;
    // Some endings also end many nouns of two syllables (휴가, 결과, 지도, 회의), which stay whole.
    let is_long = stem.len() > SYLLABLE;
    match ending {
        "을" | "은" | "이" | "으로" | "으로서" | "으로써" | "이랑" => is_closed,
        "를" | "는" => !is_closed,
        "에" | "에서" | "에게" | "에게서" | "한테" | "께서" | "부터" | "까지" | "처럼" | "보다" | "마다" => {
            true
        }
        "과" => is_long && is_closed,
        "가" | "와" | "랑" => is_long && !is_closed,
        "로" => is_long && (!is_closed || final_consonant == RIEUL),
        "의" | "도" | "만" | "들" | "이다" | "입니다" => is_long,
        "하다" | "한다" | "했다" | "하는" | "하고" | "하며" | "하면" | "하기" | "해야" | "해서" | "해요" => {
            is_long
        }
        "합니다" | "했습니다" | "되다" | "된다" | "됐다" | "되는" | "됩니다" => is_long,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(word: &str) -> Vec<&str> {
        let mut parts = Vec::new();
        for_each_part(word, &mut |part| parts.push(part));
        parts
    }

    #[test]
    fn endings_come_off_and_nouns_that_resemble_them_stay_whole() {
        for expected in
            ["밥|을", "밥|은", "차|를", "학생|들|에게|는", "서울|로", "집|으로", "책상|과", "출시|했다", "에서"]
        {
            assert_eq!(parts(&expected.replace('|', "")).join("|"), expected);
        }
        for noun in ["사과", "마을", "국가", "휴가", "결과", "회의", "지도", "아이", "전문가", "소아과", "은"]
        {
            assert_eq!(parts(noun), [noun]);
        }
    }

    #[test]
    fn a_noun_has_one_stem_under_every_particle() {
        let after_vowel =
            ["고양이", "민주주의", "제주도", "사과", "휴가"].map(|noun| (noun, "를 는 가 와 로 의 에서는"));
        let after_consonant = ["가방", "대학생"].map(|noun| (noun, "을 은 이 과 으로 도 들이"));
        for (noun, particles) in after_vowel.into_iter().chain(after_consonant) {
            for particle in particles.split(' ') {
                assert_eq!(parts(&format!("{noun}{particle}"))[0], parts(noun)[0], "{noun}{particle}");
            }
        }
    }
}
