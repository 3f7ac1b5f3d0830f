//! Whether a message reads as consequential, for `confirmRiskyRequests`. Wording proves nothing, so this only adds
//! a question; what may happen is still decided by each action's effect.

const WORDS: &str = "send sends sending resend forward reply email mail pay pays paying payment buy purchase order transfer wire \
    delete deletes deleting remove erase wipe post posting publish tweet submit \
    envoie envoyer envoyez paie payer payez supprime supprimer supprimez publie publier \
    envía envia enviar paga pagar borra borrar elimina eliminar publica publicar \
    sende senden schicke schicken zahle bezahle bezahlen überweise lösche löschen veröffentliche \
    отправь отправить оплати оплатить удали удалить опубликуй";
/// Written without spaces between words.
const FRAGMENTS: [&str; 10] = ["发送", "支付", "付款", "转账", "删除", "发布", "送信", "支払", "削除", "投稿"];

pub fn reads_as_consequential(message: &str) -> bool {
    let lower = message.to_lowercase();
    let words: std::collections::HashSet<&str> = WORDS.split_whitespace().collect();
    lower.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(word))
        || FRAGMENTS.iter().any(|fragment| lower.contains(fragment))
}
