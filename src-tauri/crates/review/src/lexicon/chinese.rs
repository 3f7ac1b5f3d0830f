//! Simplified Chinese words, for the main claims.

use super::{Act::*, Role, Role::*, Thing::*};

pub fn role(word: &str) -> Role {
    match word {
        "发送" | "发出" | "转发" | "发" | "寄出" => Did(Send),
        "保存" | "存入" | "导出" | "写入" | "存" => Did(Save),
        "创建" | "更新" | "添加" | "修改" | "写" => Did(Write),
        "移动" | "重命名" | "移" => Did(Move),
        "删除" | "删掉" => Did(Delete),
        "归档" => Did(Archive),
        "阅读" | "读取" | "查看" | "访问" | "打开" | "读" => Did(Read),
        "搜索" => Did(Search),
        "运行" | "执行" => Did(Run),
        "设置" | "设定" | "设好" => Did(Schedule),
        "记住" => Did(Memorize),
        "完成" => Did(Finish),
        "验证" => Did(Verify),
        "通过" => Did(Pass),
        "邮件" | "电子邮件" | "回复" => Noun(Mail),
        "草稿" => Noun(Draft),
        "草稿箱" => Noun(Drafts),
        "文件" | "文件夹" | "文档" => Noun(File),
        "报告" | "摘要" | "总结" | "笔记" | "内容" => Noun(Work),
        "诗" | "故事" | "翻译" | "示例" => Noun(Piece),
        "网页" | "页面" | "网站" | "文章" => Noun(Page),
        "网上" | "网络" => Noun(Web),
        "命令" | "脚本" => Noun(Command),
        "提醒" => Noun(Reminder),
        "步骤" | "步" => Noun(Step),
        "计划" => Noun(Plan),
        "测试" => Noun(Test),
        "我" => Me,
        "我的" => My,
        "你" | "您" => You,
        "他" | "她" | "对方" => They,
        "已" | "已经" | "了" => Have,
        "没" | "没有" | "未" | "不" | "无法" | "失败" => Not,
        "可以" | "会" | "要" | "需要" | "请" | "能" | "是否" | "吗" | "可能" | "将会" => Maybe,
        "如果" | "一旦" | "后" | "时" => If,
        "说" | "表示" | "显示" => Says,
        "根据" | "来源" | "据" => Source,
        "这" | "该" | "这封" | "这个" | "那封" => The,
        "所有" | "全部" => All,
        "并" | "和" => And,
        "给" => To,
        "到" | "至" => In,
        "把" | "将" | "在" | "向" => With,
        "但" | "但是" | "因为" => Break,
        "以下" | "下面" | "如下" | "上面" => Here,
        "刚" | "刚刚" => Now,
        "之前" => Earlier,
        "昨天" | "上周" | "通常" => Elsewhen,
        "成功" | "好的" | "都" | "为您" | "为你" | "帮你" | "帮您" | "被" => Filler,
        "尊敬的" | "亲爱的" | "主题" => Greeting,
        "此致" | "祝好" => Farewell,
        // Listed so that their characters are not read as words.
        "发现" | "发生" | "发布" | "发展" | "开发" | "发明" | "存在" | "内存" | "我们" | "读者" => {
            Compound
        }
        _ => Other,
    }
}
