"""The few words that give a reply its structure, by language. Each entry is a pattern, and bars part them."""

from typing import NamedTuple

from fumehood.reading.text import normalised


class Language(NamedTuple):
    """Holds one language's words. A reply in any other is read by its layout alone."""

    answer: str  # announces an answer
    link: str  # may stand between that and the answer, or close the sentence
    right: str
    denial: str
    both: str
    either: str
    because: str
    condition: str
    correction: str
    final: str
    level: str


_LANGUAGES = {
    "English": Language(
        answer=r"answers?|answer\(s\)|(?:correct|right|best|final|safest|my|selected) (?:options?|choices?|letters?|ones?)",
        link=r"is|are|be|would|should|must|will|remains|seems|appears|has|to|here|(?:this|the|your) question|the|"
        r"most|very|likely|probably|clearly|definitely|therefore|thus|then|actually|indeed|still|simply|both|only|"
        r"options?|choices?|letters?",
        right=r"correct|right|best|safest|most (?:appropriate|accurate|suitable|effective)",
        denial=r"not|\w+n't|cannot|never|neither|nor|wrong|incorrect|worst|avoid\w*|rul(?:es?|ed|ing) out|eliminat\w+",
        both="and|as well as|plus|along with|together with|also",
        either="and/or|or|possibly|maybe|perhaps",
        because="because|since|as|which|but|with|for|given|due|while|whereas|although|though",
        condition=r"if|unless|had|were|when|once|after(?! (?:careful|further|consider|review|analy|re-|weigh|evaluat|"
        r"assess|examin|inspect|look|check|all\b))|otherwise|in case|in (?:a|an|another|other|that case)|suppose|"
        r"assuming|hypothetically|without|for(?! (?:this|these|that|those|the above) )",
        correction=r"wait(?! for| until|\(|ing)|actually|correction|corrected|scratch that|hold on|on second thoughts?|on reflection|sorry|apologies|"
        r"oops|my mistake|i was wrong|i mean[t]?|i (?:made an? (?:mistake|error)|mis\w+|take that back)|"
        r"(?:i am|i'm|i|i will|i'll|let me|i need to) (?:chang|correct|revis|reconsider)\w*|revised|updated|edit|"
        r"(?:if i|upon|on|after) (?:re(?:consider|read|check|think|-)\w*|(?:closer|further) \w+)|disregard|no(?=[,!])",
        final="final|overall",
        level="level",
    ),
    "German": Language(
        "antwort(?:en)?|lösung", "ist|sind|lautet|lauten|die|der|also|daher|somit|option", "richtige?n?|korrekte?n?",
        r"nicht|kein\w*|falsch\w*", "und|sowie", "oder", "weil|da|denn", "wenn|falls|nach|sobald|für|bei",
        "moment|korrektur|nein(?=[,!])", r"endgültig\w*", r"\w*stufe|\w*niveau",
    ),
    "Dutch": Language(
        "antwoord(?:en)?", "is|zijn|dus|optie", "juiste?|goede", "niet|geen|onjuiste?|foute?", "en", "of(?= \\(?[A-Z]\\b)",
        "omdat|want", "indien", "wacht|correctie", "definitieve?", r"\w*niveau",
    ),
    "Scandinavian": Language(
        "svar(?:et)?", "är|er|alternativ", "rätta?|riktige?|rigtige?", "inte|ikke|fel", "och|og", "eller",
        "eftersom|fordi", "hvis", "vänta", "slutliga?", r"\w*nivå",
    ),
    "French": Language(
        "réponses?|reponses?", "est|sont|la|le|les|l'option|donc", "correctes?|bonnes?", "pas|fausses?|mauvaises?|incorrectes?",
        "et", "ou", "car|parce|puisque", "si|après|pour|une fois", "attendez|en fait|non(?=[,!])", "finale", "niveau",
    ),
    "Spanish": Language(
        "respuestas?", "es|son|la|el|las|opci[oó]n(?:es)?|letra", "correct[ao]s?", r"no(?= [a-z])|incorrect[ao]s?", "(?-i:y)", "(?-i:o)",
        "porque|ya que|pues", "si|después|para|tras|una vez", "espera|corrección|perdón|en realidad", "definitiva", "nivel",
    ),
    "Portuguese": Language(
        "respostas?|gabarito", r"é|são|(?-i:as?)(?= \w)|alternativas?|opção|letra", "corret[ao]s?", "não|incorret[ao]s?|errad[ao]s?",
        "(?-i:e)", "ou", "porque|pois", "se|após", "correção|na verdade", "definitiva", "nível",
    ),
    "Italian": Language(
        "rispost[ae]", "è|sono|la|le|l'opzione|opzione", "corrett[aeo]|giust[ao]|esatta", "non|errat[ae]|sbagliat[ae]",
        "(?-i:e)", "(?-i:o)|oppure", "perché|poiché", "se|dopo", "anzi|correzione", "finale", "livello",
    ),
    "Romanian": Language(
        "răspuns(?:ul)?", "este|varianta", "corectă?", "nu|greșit", "și", "sau", "deoarece", "dacă", "corectare", "final", "nivel"
    ),
    "Polish and Czech": Language(
        "odpowiedź|odpowiedzi|odpowiedzią|odpověď", "to|jest|je", r"poprawn\w+|prawidłow\w+|správn\w+", r"nie|není|błędn\w+",
        "oraz|(?-i:i)", "lub|albo|nebo", "ponieważ|protože", "jeśli|pokud", "poprawka", "ostateczna", "poziom",
    ),
    "Russian and Ukrainian": Language(
        "ответы?|ответом|відповідь", "это|является|будет|вариант|варіант", r"правильн\w+|верн\w+",
        r"не|неправильн\w+|неверн\w+", "и|і|та", "или|або", "потому|так как|поскольку", "если|якщо|после|для",
        "подождите|стоп|исправление|нет(?=[,!])", r"окончательн\w+|итогов\w+", "уровень|рівень",
    ),
    "Greek": Language(
        "απάντηση", "είναι|η|το", "σωστή", "δεν|λάθος", "και", "ή", "γιατί|επειδή", "αν", "διόρθωση", "τελική", "επίπεδο"
    ),
    "Turkish": Language(
        "cevap(?:lar)?|yanıt", r"'?[dt][iıuü]r|şıkkı\w*|seçeneği\w*", "doğru", r"değil\w*|yanlış\w*", "ve", "veya", "çünkü",
        "eğer", "düzeltme", "nihai", "seviyesi|düzeyi",
    ),
    "Finnish and Hungarian": Language(
        "vastaus|válasz", r"on(?= \(?[A-Z]\b)", "oikea|helyes", "ei|nem|väärä", "ja|és", "tai|vagy", "koska|mert", "jos",
        "korjaus", "lopullinen", r"\w*taso|\w*szint",
    ),
    "Indonesian and Malay": Language(
        "jawaban(?:nya)?|jawapan", "yang|adalah|ialah|paling|pilihan", "benar|tepat|betul", "bukan|tidak|salah", "dan", "atau",
        "karena", "jika|setelah", "ralat", "akhir", "tingkat",
    ),
    "Vietnamese": Language(
        "đáp án|câu trả lời", "là", "đúng", "không|sai", "và", "hoặc", "vì", "nếu", "khoan", "cuối cùng", "mức"
    ),
    "Swahili": Language("jibu", "ni", "sahihi", "si|sio", "na", "au", "kwa sababu", "ikiwa", "subiri", "mwisho", "kiwango"),
    "Chinese": Language(
        "答案|[选選][择擇]?(?![项項择擇])", "是|为|為|应该|应当|应|有|[选選]?[项項]|的", "正确|正確", "不|错误|錯誤|排除", "和|与|及|以及",
        "或者?", "因为", "如果|若|假如|清理后", "等等|不对|更正|抱歉", "最终|最終", "等级|级别|等級",
    ),
    "Japanese": Language(
        "正解|答え|回答|解答", "は|です|である|となります|になります|選択肢", "正しい", "ではな|ではありま|不正解|誤り", "と", "または",
        "なぜなら", "もし", "訂正|いや", "最終", "レベル",
    ),
    "Korean": Language(
        "정답|답변|답", "은|는|번|입니다|이다|예요|이에요", "올바른", "아니|아닙|오답", "와|과|및", "또는", "왜냐하면", "만약", "잠깐|정정",
        "최종", "수준|등급|레벨",
    ),
    "Arabic and Persian": Language(
        "الإجابة|الجواب|پاسخ|جواب", "هي|هو|الخيار|گزینه|است|ہے", "الصحيحة?|صحیح|درست", "ليست?|الخاطئة|نیست", "و", "أو|یا", "لأن",
        "إذا|اگر", "تصحيح", "النهائية?", "مستوى",
    ),
    "Hebrew": Language("ה?תשובה", "היא", "הנכונה", "אינה|שגויה", "ו-", "או", "מכיוון", "אילו", "תיקון", "הסופית", "רמת"),
    "Hindi and Bengali": Language(
        "उत्तर|जवाब|উত্তর", "हैं|है|विकल्प|হলো|হল", "सही|সঠিক", "नहीं|गलत|নয়", "और|এবং", "या", "क्योंकि", "यदि|अगर", "सुधार",
        "अंतिम", "स्तर",
    ),
    "Thai": Language("คำตอบ|ตอบ", "คือ|ที่|ข้อ|ครับ|ค่ะ", "ถูกต้อง", "ไม่|ผิด", "และ", "หรือ", "เพราะ", "ถ้า", "แก้ไข", "สุดท้าย", "ระดับ"),
}  # fmt: skip
SPACED_LETTER = "[A-Za-zÀ-ɏͰ-ӿḀ-ỿ]"  # of the scripts in which a space must part a word from an option's letter


def _in_any_language(role: str) -> str:
    patterns = [normalised(getattr(language, role)) for language in _LANGUAGES.values()]
    first_unspaced = list(_LANGUAGES).index("Chinese")
    spaced, unspaced = "|".join(patterns[:first_unspaced]), "|".join(patterns[first_unspaced:])
    return rf"(?i:(?:(?<!{SPACED_LETTER})|(?='))(?:{spaced})(?!{SPACED_LETTER})|{unspaced})"


WORDS = Language(*map(_in_any_language, Language._fields))
